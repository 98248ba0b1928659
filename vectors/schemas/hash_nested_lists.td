# Types whose hashes are compared: lists of lists.
type ListGainsLevel { a: List<List<Int>> }
