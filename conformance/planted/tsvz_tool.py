"""A small TSVZ command-line tool after the original draft, for `tsvz.py` to plant faults in.

It has what generated cases use: the operations of §20.2 without options, gzip and crc32.
"""

import os
import sys
import zlib

Row = list[bytes]

DELIMITERS = {"tsvz": b"\t", "csvz": b",", "nsvz": b"\0", "psvz": b"|"}
STRIP = b"#_strip_trailing_whites_#"
FILL = b"#_fill_empty_with_default_#"
GIVE_DEFAULTS = b"#_return_defaults_when_missing_#"
DEFAULTS = b"#_defaults_#"
BUILT_IN = {STRIP: True, FILL: False, GIVE_DEFAULTS: True}


def is_gzip(name: str) -> bool:
    return name.endswith((".gz", ".gzip"))


def load(name: str) -> bytes:
    with open(name, "rb") as file:
        data = file.read()
    if name.endswith(("bz2", "bzip2", "xz", "zst", "zstd")):
        sys.exit("no such codec")
    if not is_gzip(name):
        return data
    text = b""
    while data:
        member = zlib.decompressobj(31)
        text += member.decompress(data)
        data = member.unused_data
    return text


def save(name: str, text: bytes) -> None:
    with open(name, "wb") as file:
        file.write(zlib.compress(text, wbits=31) if is_gzip(name) else text)


def committed(text: bytes) -> bytes:
    return text[: text.rfind(b"\n") + 1]


def is_marker(key: bytes) -> bool:
    name = key[2:-2].replace(b"_", b"a").replace(b"-", b"a")
    return key.startswith(b"#_") and key.endswith(b"_#") and name.isalnum()


def find_parts(store: str) -> list[str]:
    numbered = []
    for name in os.listdir():
        suffixes = name[len(store) + 1 :].split(".")
        if name.startswith(store + ".") and "rotated" not in suffixes:
            numbered.append((int(suffixes[0], 16), name))
    return [store] * os.path.exists(store) + [name for _, name in sorted(numbered)]


class Store:
    def __init__(self, name: str) -> None:
        self.delimiter = DELIMITERS[name.split(".")[1]]
        self.parts = find_parts(name) or [name]
        self.rows: dict[bytes, Row] = {}
        self.defaults: Row = []
        self.on = dict(BUILT_IN)
        self.crc: int | None = None
        self.mismatches: list[bytes] = []
        for part in self.parts:
            for number, raw in enumerate(committed(load(part)).split(b"\n")[:-1], 1):
                self.check(raw, f"{part}\t{number}")
                self.apply(self.split(raw))

    def split(self, raw: bytes) -> Row:
        return raw.removesuffix(b"\r").split(self.delimiter)

    def decode(self, field: bytes) -> bytes:
        field = field.replace(b"<sep>", self.delimiter).replace(b"<LF>", b"\n")
        return field.replace(b"<#>", b"#").replace(b"<lt>", b"<")

    def line(self, row: Row, may_be_marker: bool = False) -> bytes:
        fields = [cell.replace(b"<", b"<lt>") for cell in row]
        fields = [cell.replace(self.delimiter, b"<sep>").replace(b"\n", b"<LF>") for cell in fields]
        if fields[0].startswith(b"#") and not (may_be_marker and is_marker(fields[0])):
            fields[0] = b"<#>" + fields[0][1:]
        return self.delimiter.join(fields) + b"\n"

    def check(self, raw: bytes, place: str) -> None:
        key, stated, *_ = [*self.split(raw), b""]
        if key.lower() == b"#_checksum_crc32_#":
            if self.crc is not None and stated not in (b"", b"%08x" % self.crc):
                self.mismatches.append(
                    b"%s\tcrc32\t%s\t%08x\n" % (place.encode(), stated, self.crc)
                )
            self.crc = 0
        elif self.crc is not None:
            self.crc = zlib.crc32(raw + b"\n", self.crc)

    def apply(self, fields: Row) -> None:
        marker = fields[0].lower()
        if marker == DEFAULTS:
            self.defaults = [self.decode(field) for field in fields[1:]]
        elif marker in BUILT_IN:
            value = b"".join(fields[1:2]).lower()
            self.on[marker] = value == b"true" if value else BUILT_IN[marker]
        if fields[0].startswith(b"#"):
            return
        key, *cells = [self.decode(f.rstrip(b" \t") if self.on[STRIP] else f) for f in fields]
        if not key:
            return
        if len(fields) == 1:
            self.rows.pop(key, None)
            return
        if self.on[FILL]:
            cells = [cell or b"".join(self.defaults[i : i + 1]) for i, cell in enumerate(cells)]
        self.rows[key] = [key, *cells, *self.defaults[len(cells) :]]

    def append(self, text: bytes) -> None:
        save(self.parts[-1], committed(load(self.parts[-1])) + text)
        for raw in text.split(b"\n")[:-1]:
            self.apply(self.split(raw))

    def switches(self, on: dict[bytes, bool]) -> bytes:
        return b"".join(self.line([key, b"true" if on[key] else b"false"], True) for key in on)

    def markers(self) -> bytes:
        return self.switches(self.on) + self.line([DEFAULTS, *self.defaults], True)

    def remove(self, keys: Row) -> None:
        tombstones = b"".join(self.line([key]) for key in keys)
        self.append(self.switches({STRIP: False}) + tombstones + self.switches(self.on))

    def show(self, rows: list[Row]) -> None:
        sys.stdout.buffer.write(b"".join(self.line(row) for row in rows))


def write(store: Store, operation: str, arguments: Row) -> None:
    deletes = operation == "delete"
    if arguments == [b"-"]:
        lines = [store.split(raw) for raw in sys.stdin.buffer.read().split(b"\n")[:-1]]
        records = [[store.decode(field) for field in fields] for fields in lines]
    else:
        records = [[key] for key in arguments] if deletes else [arguments]
    store.append(b"".join(store.line(row[:1] if deletes else row, True) for row in records))


def run(store: Store, operation: str, arguments: Row) -> int:
    rows = store.rows
    match operation:
        case "read":
            store.show(list(rows.values()))
        case "keys":
            store.show([[key] for key in rows])
        case "len":
            print(len(rows))
        case "get" | "has":
            shown = [key for key in arguments if key in rows or store.on[GIVE_DEFAULTS]]
            if operation == "get":
                store.show([rows.get(key, [key, *store.defaults]) for key in shown])
            return 0 if all(key in rows for key in arguments) else 3
        case "set" | "append" | "delete":
            write(store, operation, arguments)
        case "pop" | "popitem":
            ends = list(rows)[:1] if arguments == [b"first"] else list(rows)[-1:]
            keys = [key for key in arguments if key in rows] if operation == "pop" else ends
            if not keys:
                return 3
            store.show([rows[keys[0]]])
            store.remove(keys)
        case "setdefault":
            if arguments[0] not in rows:
                store.append(store.line(arguments))
            store.show([rows[arguments[0]]])
        case "clear" if len(store.parts) > 1:
            store.remove(list(rows))
        case "clear":
            save(store.parts[0], store.markers())
        case "scrub" if len(store.parts) == 1:
            body = b"".join(store.line(row) for row in rows.values())
            save(store.parts[0], store.switches({STRIP: False}) + body + store.markers())
        case "verify":
            sys.stdout.buffer.write(b"".join(store.mismatches))
            return 4 if store.mismatches else 0
        case _:
            return 1
    return 0


def main(words: list[str]) -> int:
    if "--" in words:
        words.remove("--")
    if len(words) < 2 or not words[1].startswith("s.") or words[0] == "serve":
        return 1
    return run(Store(words[1]), words[0], [os.fsencode(word) for word in words[2:]])
