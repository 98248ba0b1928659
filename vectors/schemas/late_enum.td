# An enum in a later word of its record.
union Level { Low, Middle, High }
type Late { a: Int, b: Int, flag: Bool, level: Level }
