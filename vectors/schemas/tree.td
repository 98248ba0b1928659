# Recursion through a list.
type Tree { children: List<Tree> }
type Twins { left: List<Twins>, right: List<Twins> }
type Outline { title: String, parts: List<Outline> }
