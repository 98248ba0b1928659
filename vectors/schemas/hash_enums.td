# Types whose hashes are compared: enums.
type Pins { a: PinsE }
union PinsE { X, Y }
type OtherPins { a: OtherPinsE }
union OtherPinsE { X = 9, Y = -1 }

type EnumGainsPayload { a: EnumGainsPayloadE }
union EnumGainsPayloadE { X, Y, Z }
