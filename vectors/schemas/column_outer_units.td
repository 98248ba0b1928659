# Layout 2: fields without columns at both ends of a row.
type Row { before: Unit, number: Int, after: Unit }
type Rows { items: List<Row> }
