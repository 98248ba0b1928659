# The first release of a schema; evolve_new appends to it.
union Role { Guest, Member, Admin }
type Address { city: String }
union Contact { Hidden, Email(String), Post(Address) }
type User { active: Bool, id: Int, name: String }
type Account { role: Role, contact: Contact }
type Team { users: List<User> }
type Letter { address: Address, subject: String }
