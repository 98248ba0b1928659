# 128-bit fields beside narrower ones.
type Gap { number: Int, id: Uuid }
type Refilled { number: Int, id: Uuid, later: Int, last: Int }
type FlagFirst { flag: Bool, amount: Decimal, moment: DateTime, other: Bool }
type WideFirst { id: Uuid, flag: Bool, amount: Decimal }
type OptionGap { id: Option<Uuid>, number: Int }
