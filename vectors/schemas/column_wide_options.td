# Layout 2: optional 128-bit fields and optional lists in a group.
type UuidRow { id: Option<Uuid> }
type DecimalRow { amount: Option<Decimal> }
type ListRow { ratios: Option<List<Float>> }
type UuidRows { items: List<UuidRow> }
type DecimalRows { items: List<DecimalRow> }
type ListRows { items: List<ListRow> }
