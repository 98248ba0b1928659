# Layout 2: the first release of a schema; column_evolve_new appends to it.
type User { active: Bool }
union Contact { Hidden, Email(String), Phone(String) }
type Users { items: List<User> }
type Contacts { items: List<Contact> }
