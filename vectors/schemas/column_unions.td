# Layout 2: union groups.
type Mark { ratio: Float }
union Shape { Blank, Dot(Mark), Named(String) }
union Speech { Said(String), Sung(String) }
union Layer { Plain, Inner(Shape) }
type ShapeRow { shape: Shape, flag: Bool }
type Shapes { items: List<Shape> }
type Layers { items: List<Layer> }
type ShapeRows { items: List<ShapeRow> }
type Script { items: List<Speech> }
