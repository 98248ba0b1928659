# Unit, which takes no room.
type Spaced { first: Bool, gap: Unit, second: Bool, text: String }
type MaybeUnit { mark: Option<Unit>, flag: Bool }
type Units { items: List<Unit> }
union Outcome { Done(Unit), Failed }
type Job { outcome: Outcome }
