# A record of no fields.
type Nothing {}
type Holder { inner: Nothing, number: Int }
type MaybeNothing { inner: Option<Nothing>, text: String }
