# Layout 2: rows and fields that have no columns.
type Nothing {}
type SpacedRow { first: Bool, gap: Unit, second: Bool }
type UnitsRow { marks: List<Unit> }
type Nothings { items: List<Nothing> }
type SpacedRows { items: List<SpacedRow> }
type UnitsRows { items: List<UnitsRow> }
type Units { items: List<Unit> }
