# hash_generics with a breaking edit to each type.
type TypeArgument { a: TypeArgumentP<String> }
type TypeArgumentP<A> { x: A }
