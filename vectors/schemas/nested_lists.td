# Lists of lists.
type Point { x: Int, y: Int }
type Matrix { items: List<List<Int>> }
type Pages { items: List<List<String>> }
type Paths { items: List<List<Point>> }
