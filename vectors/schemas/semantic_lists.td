# Lists of DateTime, Uuid and Decimal.
type Times { items: List<DateTime> }
type Uuids { items: List<Uuid> }
type Decimals { items: List<Decimal> }
