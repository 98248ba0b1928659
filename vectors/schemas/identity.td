# The schema that the other identity schemas are compared with, by hash.
union Status { Open, Held, Closed }
type Buyer { name: String }
type Order { id: Int, paid: Bool, status: Status, buyer: Buyer }
