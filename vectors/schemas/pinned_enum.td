# An enum with pinned numbers, which never reach the wire.
union Code { Parse = -32700, Invalid = 2, Missing = 0, Busy = 1_000 }
type Reply { code: Code, flag: Bool }
