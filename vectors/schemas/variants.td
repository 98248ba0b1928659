# Variants with scalar, named and several fields.
union Level { Low, Middle, High }
union Toggle { Unset, Known(Bool) }
union Number { Whole(Int), Real(Float), Missing }
union Packet {
  Ping
  Flags { first: Bool, level: Level, second: Bool }
  Data { id: Int, body: Bytes, last: Bool }
  Pair(String, String)
  Guess(Option<Int>)
}
union Token { Short(Int), Long(Uuid), Both(Uuid, Int) }
union Bag { Numbers(List<Int>), Note(Option<String>) }
type Packets { items: List<Packet> }
