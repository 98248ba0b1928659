# Layout 2: optional lists of strings and bytes outside a group.
type MaybeTexts { items: Option<List<String>>, footer: String }
type MaybeBlobs { items: Option<List<Bytes>> }
