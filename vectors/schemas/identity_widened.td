# identity with an enum grown past its two bits.
union Status { Open, Held, Closed, Lost, Found }
type Buyer { name: String }
type Order { id: Int, paid: Bool, status: Status, buyer: Buyer }
