# The account of evolve_plain_old with every name changed.
type Place { town: String }
union Reach { Secret, Mail(String), Visit(Place) }
type Profile { live: Bool, reach: Reach }
