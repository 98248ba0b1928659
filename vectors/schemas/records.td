# Records inside records.
type Point { x: Int, y: Int }
type Pin { point: Point }
type Line { start: Point, finish: Point }
type Label { text: String }
type Branch { label: Label, tail: String }
type Fork { left: Branch, right: Branch }
