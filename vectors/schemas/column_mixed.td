# Layout 2: a group with several kinds of column.
type MixedRow { flag: Bool, text: String, number: Int, last: Bool, ratio: Float }
type MixedRows { items: List<MixedRow> }
