# hash_nested_lists with a breaking edit to each type.
type ListGainsLevel { a: List<List<List<Int>>> }
