# Layout 2: lists of lists and of options, in a group and outside one.
type GridRow { grid: List<List<Float>> }
type GapsRow { ratios: List<Option<Float>> }
type GridRows { items: List<GridRow> }
type GapsRows { items: List<GapsRow> }
type Matrix { items: List<List<Int>> }
type Pages { items: List<List<String>> }
type Gaps { items: List<Option<Float>> }
