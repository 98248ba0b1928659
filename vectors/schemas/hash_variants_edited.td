# hash_variants with a breaking edit to each type.
union VariantGainsField { X { a: Int, d: Int }, Y { b: Int, c: Int } }

union FieldMovesBetweenVariants { A(String), B(String, String) }

union RetypedPayload { A(String), B(Int) }
