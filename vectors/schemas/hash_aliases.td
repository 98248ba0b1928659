# Types whose hashes are compared: aliases.
type Aliases { a: List<String>, b: Int }
type OtherAliases { a: OtherAliasesNames, b: OtherAliasesId }
alias OtherAliasesNames = List<OtherAliasesName>
alias OtherAliasesName = String
alias OtherAliasesId = Int
