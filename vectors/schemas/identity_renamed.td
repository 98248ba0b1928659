# identity with every name changed, so that the types also sort differently.
union Phase { New, Paused, Done }
type Shopper { title: String }
type Basket { serial: Int, settled: Bool, phase: Phase, shopper: Shopper }
