# Unions whose payloads are one string, record or union.
type Point { x: Int, y: Int }
union Shape { Blank, Dot(Point), Named(String) }
union Answer { Said(String), Silent }
union Sole { Only(String) }
union Layer { Plain, Inner(Shape) }
union Signal { Red, Amber, Green, Off, Custom(String) }
type Drawing { shape: Shape, title: String }
type Survey { answer: Answer }
