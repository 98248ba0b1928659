# evolve_plain_old with appended fields and variants.
type Address { city: String, zip: Int, street: String }
union Contact { Hidden, Email(String), Post(Address), Phone(String) }
type User { active: Bool, id: Int, name: String, verified: Bool, score: Option<Float>, home: Address }
type Account { open: Bool, contact: Contact }
type Letter { address: Address, subject: String }
