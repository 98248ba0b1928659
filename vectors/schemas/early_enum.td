# An enum that lies before a field which is declared first.
union Level { Low, Middle, High }
type Early { flag: Bool, amount: Decimal, level: Level }
