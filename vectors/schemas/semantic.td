# DateTime, Uuid and Decimal, each alone.
type OneTime { moment: DateTime }
type OneUuid { id: Uuid }
type OneDecimal { amount: Decimal }
type MaybeTime { moment: Option<DateTime> }
type MaybeUuid { id: Option<Uuid> }
type MaybeDecimal { amount: Option<Decimal> }
