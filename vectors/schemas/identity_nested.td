# identity with a change in a type that the root only points to.
union Status { Open, Held, Closed }
type Buyer { name: Int }
type Order { id: Int, paid: Bool, status: Status, buyer: Buyer }
