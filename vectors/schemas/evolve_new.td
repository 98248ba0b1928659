# evolve_old with appended fields and variants.
union Role { Guest, Member, Admin, Owner }
type Address { city: String, zip: Int, street: String }
union Contact { Hidden, Email(String), Post(Address), Phone(String) }
type User {
  active: Bool
  id: Int
  name: String
  verified: Bool
  score: Option<Float>
  role: Role
  nickname: Option<String>
  tags: List<String>
  home: Address
}
type Account { role: Role, contact: Contact }
type Team { users: List<User> }
type Letter { address: Address, subject: String }
