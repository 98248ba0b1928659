# identity with one field of another type.
union Status { Open, Held, Closed }
type Buyer { name: String }
type Order { id: Int, paid: Int, status: Status, buyer: Buyer }
