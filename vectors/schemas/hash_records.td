# Types whose hashes are compared: records, options and unions of one payload.
type NamesInOptionA { a: Int }
type NamesInOption { x: Option<NamesInOptionA> }
type OtherNamesInOptionB { b: Int }
type OtherNamesInOption { x: Option<OtherNamesInOptionB> }

type IntToFloat { a: Int }

type RemovedField { a: Bool, b: Bool, c: Int }

type MadeOptional { a: Int }

type RecordInOptionA { a: Int }
type RecordInOption { x: Option<RecordInOptionA> }

type SwappedPointerFields { a: SwappedPointerFieldsU, b: SwappedPointerFieldsV }
type SwappedPointerFieldsU { x: Int }
type SwappedPointerFieldsV { y: Bool }

union ReorderedVariants { X(String), Y }

union WidenedUnion { X(String), Y }

type WhichRecordFieldHoldsA { a: Int }
type WhichRecordFieldHoldsB { b: String }
type WhichRecordFieldHolds { x: WhichRecordFieldHoldsA, y: WhichRecordFieldHoldsB, z: WhichRecordFieldHoldsA }
