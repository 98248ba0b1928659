# Layout 2: columns of DateTime, Uuid and Decimal.
type TimeRow { moment: DateTime }
type UuidRow { id: Uuid }
type DecimalRow { amount: Decimal }
type TimeRows { items: List<TimeRow> }
type UuidRows { items: List<UuidRow> }
type DecimalRows { items: List<DecimalRow> }
