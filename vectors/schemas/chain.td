# Recursion through an option.
type Chain { next: Option<Chain> }
type Link { next: Option<Link>, text: Option<String> }
type Ladder { left: Option<Ladder>, right: Option<Ladder> }
