# hash_lists with a breaking edit to each type.
type ListElement { a: List<Float> }

type RecordInList { a: List<RecordInListU> }
type RecordInListU { b: Bool }

type ListToOption { a: Option<String> }
