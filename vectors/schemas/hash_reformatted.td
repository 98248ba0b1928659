typeDiagram
# hash_plain with other comments and white space.
type Plain {
  a : Int
  b : String,
}
