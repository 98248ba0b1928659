# Generic records and unions.
type Pair<A, B> { first: A, second: B }
type Cell<T> { item: T }
type Maybe<T> { item: Option<T> }
type Batch<T> { items: List<T> }
union Result<T, E> { Ok(T), Err(E) }
type Both { flags: Pair<Bool, Bool>, mixed: Pair<String, Int> }
type Swapped { forward: Pair<Int, String>, backward: Pair<String, Int> }
type Nested { cell: Cell<Cell<Int>> }
type Maybes { number: Maybe<Int>, text: Maybe<String> }
type Batches { flags: Batch<Bool>, texts: Batch<String>, cells: Batch<Cell<Int>> }
type Call { result: Result<Int, String> }
