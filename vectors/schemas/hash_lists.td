# Types whose hashes are compared: lists.
type NamesInListA { a: Int }
type NamesInList { x: List<NamesInListA> }
type OtherNamesInListB { b: Int }
type OtherNamesInList { x: List<OtherNamesInListB> }

type RecursiveNames { a: Option<RecursiveNamesU> }
type RecursiveNamesU { b: List<RecursiveNamesU> }
type OtherRecursiveNames { x: Option<OtherRecursiveNamesA> }
type OtherRecursiveNamesA { y: List<OtherRecursiveNamesA> }

type ListElement { a: List<Bool> }

type RecordInList { a: List<RecordInListU> }
type RecordInListU { b: Int }

type ListToOption { a: List<String> }
