# Options of options.
type Twice { number: Option<Option<Int>> }
type TwiceText { text: Option<Option<String>> }
type Thrice { flag: Option<Option<Option<Bool>>> }
