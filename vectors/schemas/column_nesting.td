# Layout 2: records and lists in a group.
type Mark { ratio: Float }
type MarkRow { mark: Mark, flag: Bool }
type FloatsRow { ratios: List<Float> }
type IntsRow { numbers: List<Int> }
type BoolsRow { flags: List<Bool> }
type TextsRow { texts: List<String>, flag: Bool }
type MarksRow { marks: List<Mark> }
type MarkRows { items: List<MarkRow> }
type FloatsRows { items: List<FloatsRow> }
type IntsRows { items: List<IntsRow> }
type BoolsRows { items: List<BoolsRow> }
type TextsRows { items: List<TextsRow> }
type MarksRows { items: List<MarksRow> }
