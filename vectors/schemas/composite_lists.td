# Lists of records and unions.
type Point { x: Int, y: Int }
type Label { text: String }
type Item { id: Int, name: String }
type Switch { lit: Bool }
union Shape { Blank, Dot(Point), Named(String) }
type Points { items: List<Point> }
type Labels { items: List<Label> }
type Items { items: List<Item> }
type Switches { items: List<Switch> }
type Shapes { items: List<Shape> }
type MaybePoints { items: Option<List<Point>> }
type Shelf { items: List<Item>, title: String }
