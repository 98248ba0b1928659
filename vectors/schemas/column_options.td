# Layout 2: optional fields in a group.
union Level { Low, Middle, High }
type Mark { ratio: Float }
union Shape { Blank, Named(String) }
type BoolRow { flag: Option<Bool> }
type IntRow { number: Option<Int> }
type FloatRow { ratio: Option<Float> }
type LevelRow { level: Option<Level> }
type TextRow { text: Option<String> }
type MarkRow { mark: Option<Mark> }
type ShapeRow { shape: Option<Shape> }
type BoolRows { items: List<BoolRow> }
type IntRows { items: List<IntRow> }
type FloatRows { items: List<FloatRow> }
type LevelRows { items: List<LevelRow> }
type TextRows { items: List<TextRow> }
type MarkRows { items: List<MarkRow> }
type ShapeRows { items: List<ShapeRow> }
