# Layout 2: list fields outside any group.
union Level { Low, Middle, High }
type Ints { items: List<Int> }
type MaybeInts { items: Option<List<Int>> }
type TwoInts { first: List<Int>, second: List<Int> }
type Texts { items: List<String> }
type Blobs { items: List<Bytes> }
type Tagged { title: String, tags: List<String>, footer: String }
type Floats { items: List<Float> }
type Flat { flags: List<Bool>, moments: List<DateTime>, ids: List<Uuid> }
type Levels { items: List<Level> }
type Plain { id: Int, name: String, score: Option<Int> }
