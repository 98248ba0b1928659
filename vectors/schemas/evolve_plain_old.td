# The first release of a schema without enums or lists; evolve_plain_new appends to it.
type Address { city: String }
union Contact { Hidden, Email(String), Post(Address) }
type User { active: Bool, id: Int, name: String }
type Account { open: Bool, contact: Contact }
type Letter { address: Address, subject: String }
