# Recursion through a list of options.
type Tree { items: List<Option<Tree>> }
