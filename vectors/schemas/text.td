# Strings and bytes.
type Text { text: String }
type Blob { data: Bytes }
type Names { first: String, second: String }
type Note { title: String, id: Int, body: Bytes, done: Bool }
