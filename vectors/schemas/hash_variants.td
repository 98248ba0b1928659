# Types whose hashes are compared: variants with scalar, named and several fields.
union VariantGainsField { X { a: Int }, Y { b: Int, c: Int } }

union FieldMovesBetweenVariants { A(String, String), B(String) }

union RetypedPayload { A(String), B(String) }
