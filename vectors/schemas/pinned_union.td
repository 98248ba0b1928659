# A pinned number in a union with payloads.
union Event { Start = 7, Message(String), Stop = 0 }
