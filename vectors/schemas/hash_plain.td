# The type that hash_reformatted and hash_extended are compared with.
type Plain { a: Int, b: String }
