# Layout 2: an option of an option in a group.
type Row { a: Option<Option<Bool>> }
type Rows { items: List<Row> }
