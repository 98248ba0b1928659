# Options of plain scalars and of pointer types.
union Level { Low, Middle, High }
type Point { x: Int, y: Int }
union Shape { Blank, Dot(Point) }
type MaybeBool { flag: Option<Bool> }
type MaybeInt { number: Option<Int> }
type MaybeFloat { ratio: Option<Float> }
type MaybeLevel { level: Option<Level>, flag: Bool }
type MaybeText { text: Option<String> }
type MaybeBlob { data: Option<Bytes> }
type MaybePoint { point: Option<Point> }
type MaybeShape { shape: Option<Shape> }
type Sparse { first: Option<Int>, second: Option<Bool>, flag: Bool, third: Option<Float> }
type Between { before: String, middle: Option<String>, after: String }
