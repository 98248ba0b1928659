# Types whose hashes are compared: DateTime, Uuid and Decimal.
type UuidToDecimal { a: Uuid }

type IntToTime { a: Int }
