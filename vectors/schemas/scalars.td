# Bool, Int and Float, and where first fit puts them.
type OneBool { flag: Bool }
type OneInt { number: Int }
type OneFloat { ratio: Float }
type Late { number: Int, flag: Bool }
type Reading { valid: Bool, number: Int, fresh: Bool, ratio: Float, stale: Bool }
type Flags {
  bit0: Bool, bit1: Bool, bit2: Bool, bit3: Bool, bit4: Bool, bit5: Bool, bit6: Bool, bit7: Bool,
  bit8: Bool, bit9: Bool, bit10: Bool, bit11: Bool, bit12: Bool, bit13: Bool, bit14: Bool,
  bit15: Bool, bit16: Bool, bit17: Bool, bit18: Bool, bit19: Bool, bit20: Bool, bit21: Bool,
  bit22: Bool, bit23: Bool, bit24: Bool, bit25: Bool, bit26: Bool, bit27: Bool, bit28: Bool,
  bit29: Bool, bit30: Bool, bit31: Bool, bit32: Bool, bit33: Bool, bit34: Bool, bit35: Bool,
  bit36: Bool, bit37: Bool, bit38: Bool, bit39: Bool, bit40: Bool, bit41: Bool, bit42: Bool,
  bit43: Bool, bit44: Bool, bit45: Bool, bit46: Bool, bit47: Bool, bit48: Bool, bit49: Bool,
  bit50: Bool, bit51: Bool, bit52: Bool, bit53: Bool, bit54: Bool, bit55: Bool, bit56: Bool,
  bit57: Bool, bit58: Bool, bit59: Bool, bit60: Bool, bit61: Bool, bit62: Bool, bit63: Bool,
  bit64: Bool
}
