# A list of records that take no words.
type Nothing {}
type Nothings { items: List<Nothing> }
