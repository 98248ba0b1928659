# evolve_union_old with a variant that makes its struct larger.
union Command { Note(String), Stop, Halt, Move(Int, Int, String, String) }
