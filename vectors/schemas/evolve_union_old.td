# The first release of a union; evolve_union_new appends to it.
union Command { Note(String), Stop, Halt }
