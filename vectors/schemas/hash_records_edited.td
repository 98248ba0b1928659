# hash_records with a breaking edit to each type.
type IntToFloat { a: Float }

type RemovedField { a: Bool, c: Int }

type MadeOptional { a: Option<Int> }

type RecordInOptionA { a: String }
type RecordInOption { x: Option<RecordInOptionA> }

type SwappedPointerFields { b: SwappedPointerFieldsV, a: SwappedPointerFieldsU }
type SwappedPointerFieldsU { x: Int }
type SwappedPointerFieldsV { y: Bool }

union ReorderedVariants { Y, X(String) }

union WidenedUnion { X(String), Y, Z }

type WhichRecordFieldHoldsA { a: Int }
type WhichRecordFieldHoldsB { b: String }
type WhichRecordFieldHolds { x: WhichRecordFieldHoldsA, y: WhichRecordFieldHoldsB, z: WhichRecordFieldHoldsB }
