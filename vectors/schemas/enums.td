# Enums on both sides of each width up to 8 bits.
union Of1 { V0 }
union Of2 { V0, V1 }
union Of3 { V0, V1, V2 }
union Of4 { V0, V1, V2, V3 }
union Of5 { V0, V1, V2, V3, V4 }
union Of16 {
  V0, V1, V2, V3, V4, V5, V6, V7, V8, V9, V10, V11, V12, V13, V14, V15
}
union Of17 {
  V0, V1, V2, V3, V4, V5, V6, V7, V8, V9, V10, V11, V12, V13, V14, V15, V16
}
type Has1 { choice: Of1, flag: Bool }
type Has2 { choice: Of2, flag: Bool }
type Has3 { choice: Of3, flag: Bool }
type Has4 { choice: Of4, flag: Bool }
type Has5 { choice: Of5, flag: Bool }
type Has16 { choice: Of16, flag: Bool }
type Has17 { choice: Of17, flag: Bool }
type Widths { flag: Bool, large: Of17, medium: Of5, small: Of3, other: Bool, last: Bool }
