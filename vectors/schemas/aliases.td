# Aliases of scalars, pointers, enums, options and lists.
alias Email = String
alias Id = Serial
alias Serial = Int
alias Grade = Level
alias Age = Option<Int>
alias Ids = List<Id>
alias Member = User
union Level { Low, Middle, High }
type User { id: Id, email: Email }
type Profile { age: Age, grade: Grade, boss: Option<Id> }
type Team { ids: Ids, grades: List<Grade>, members: List<Member> }
