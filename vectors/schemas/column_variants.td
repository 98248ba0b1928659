# Layout 2: union groups with scalar, named and several fields.
union Number { Whole(Int), Missing, Real(Float), Truth(Bool) }
union Packet { Ping, Data { id: Int, body: Bytes }, Pair(Bool, String) }
type Numbers { items: List<Number> }
type Packets { items: List<Packet> }
