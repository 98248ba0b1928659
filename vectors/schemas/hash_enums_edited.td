# hash_enums with a breaking edit to each type.
type EnumGainsPayload { a: EnumGainsPayloadE }
union EnumGainsPayloadE { X, Y, Z, W(String) }
