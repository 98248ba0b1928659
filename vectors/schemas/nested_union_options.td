# Options of options of a union.
union Shape { Blank, Named(String) }
type Twice { shape: Option<Option<Shape>> }
type Inner { shape: Option<Option<Shape>> }
type Again { inner: Inner, shape: Shape }
