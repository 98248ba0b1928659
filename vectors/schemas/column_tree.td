# Layout 2: recursion through a list.
type Tree { children: List<Tree> }
