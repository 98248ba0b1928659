# Recursion through a variant.
union Term { Zero, Next(Term) }
union Sum { Leaf(Int), Add(Sum, Sum) }
