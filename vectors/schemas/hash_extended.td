# hash_plain beside a type that it does not reach.
type Plain { a: Int, b: String }
type Other { b: String }
