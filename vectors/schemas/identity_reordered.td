# identity with two fields swapped.
union Status { Open, Held, Closed }
type Buyer { name: String }
type Order { paid: Bool, id: Int, status: Status, buyer: Buyer }
