# Lists of options.
union Level { Low, Middle, High }
type Point { x: Int, y: Int }
type Ints { items: List<Option<Int>> }
type Bools { items: List<Option<Bool>> }
type Levels { items: List<Option<Level>> }
type Uuids { items: List<Option<Uuid>> }
type Texts { items: List<Option<String>> }
type Points { items: List<Option<Point>> }
