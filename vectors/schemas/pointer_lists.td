# Lists of strings and bytes.
type Texts { items: List<String> }
type Blobs { items: List<Bytes> }
type Tagged { tags: List<String>, title: String }
type MaybeTexts { items: Option<List<String>> }
