# Layout 2: column_evolve_old with appended fields and variants.
type Address { city: String }
type User { active: Bool, id: Int, name: String, score: Option<Float>, home: Address, marks: List<Float> }
union Contact { Hidden, Email(String), Phone(String), Post(Address) }
type Users { items: List<User> }
type Contacts { items: List<Contact> }
