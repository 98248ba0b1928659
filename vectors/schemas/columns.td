# Layout 2: groups of required fields.
union Level { Low, Middle, High }
type BoolRow { flag: Bool }
type IntRow { number: Int }
type FloatRow { ratio: Float }
type LevelRow { level: Level }
type TextRow { text: String }
type BlobRow { data: Bytes }
type MixedRow { flag: Bool, text: String, number: Int, level: Level, ratio: Float }
type BoolRows { items: List<BoolRow> }
type IntRows { items: List<IntRow> }
type FloatRows { items: List<FloatRow> }
type LevelRows { items: List<LevelRow> }
type TextRows { items: List<TextRow> }
type BlobRows { items: List<BlobRow> }
type MixedRows { items: List<MixedRow> }
type MaybeRows { items: Option<List<FloatRow>> }
type TwoTables { first: List<BoolRow>, second: List<BoolRow> }
