# Lists of scalars.
union Level { Low, Middle, High }
type Bools { items: List<Bool> }
type Ints { items: List<Int> }
type Floats { items: List<Float> }
type Levels { items: List<Level> }
type MaybeInts { items: Option<List<Int>> }
type Several { flags: List<Bool>, numbers: List<Int>, levels: List<Level> }
