# Types whose hashes are compared: generics.
type ParameterNames { a: ParameterNamesP<Int> }
type ParameterNamesP<A> { x: A }
type OtherParameterNames { a: OtherParameterNamesQ<Int> }
type OtherParameterNamesQ<Z> { x: Z }

type TypeArgument { a: TypeArgumentP<Int> }
type TypeArgumentP<A> { x: A }
