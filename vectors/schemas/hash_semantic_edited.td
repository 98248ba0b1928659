# hash_semantic with a breaking edit to each type.
type UuidToDecimal { a: Decimal }

type IntToTime { a: DateTime }
