# A list of the users of evolve_plain_new.
type Address { city: String, zip: Int, street: String }
type User { active: Bool, id: Int, name: String, verified: Bool, score: Option<Float>, home: Address }
type Team { users: List<User> }
