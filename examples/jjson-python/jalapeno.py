"""A small jalapenojson 0.6 library that shares no code with wireproof's reference.

A row is a dict. Its values are int, float, str, bytes, bool or a list of rows, and a date or a
time is its text. Nothing recurses, since lists nest to any depth.
"""

import math
import re
from collections.abc import Iterator
from datetime import date, time
from typing import Any, NamedTuple

Row = dict[str, Any]
# A walk over one list, which yields a walk for each list inside it.
Walk = Iterator["Walk"]

DECLARATION = re.compile(r"#([^: \n\0]*):(?:([ifsbydtnz]):)?0*([1-9][0-9]*)")
NUMBER_LINE = re.compile(rb"([0-9]+)\n")
DATE = r"(?P<date>[0-9]{4}-[0-9]{2}-[0-9]{2})"
TIME = r"(?P<time>[0-9]{2}:[0-9]{2}:[0-9]{2})(?P<fraction>\.[0-9]{1,6})?"
ZONE = r"(?P<zone>Z|[+-][0-9]{2}:[0-5][0-9])"
GRAMMAR = {
    "i": re.compile(r"-?[0-9]+"),
    "f": re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?"),
    "s": re.compile(r"[^\0]*"),
    "y": re.compile(r"[01]"),
    "d": re.compile(DATE),
    "t": re.compile(TIME),
    "n": re.compile(DATE + "T" + TIME),
    "z": re.compile(DATE + "T" + TIME + ZONE),
}


class Column(NamedTuple):
    name: str
    type: str  # A letter, or "list".
    number: int  # The size, or the schema of a list.


class Document(NamedTuple):
    schemas: list[list[Column]]
    rows: list[Row]


def require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


def natural(digits: str) -> int:
    """Saturates far beyond any document's length, because int() refuses thousands of digits."""
    return int(digits.lstrip("0")[:30] or "0")


def finish(walk: Walk) -> None:
    stack = [walk]
    while stack:
        if inner := next(stack[-1], None):
            stack.append(inner)
        else:
            stack.pop()


def parse_column(declaration: str) -> Column:
    if not (match := DECLARATION.fullmatch(declaration)):
        raise ValueError(f"not a column: {declaration!r}")
    return Column(match[1], match[2] or "list", natural(match[3]))


def check_schemas(schemas: list[list[Column]]) -> None:
    require(schemas and all(schemas), "a document needs a schema, and a schema a column")
    for schema in schemas:
        require(len({column.name for column in schema}) == len(schema), "a name is repeated")
        for column in schema:
            require(column.type != "list" or column.number <= len(schemas), "no such schema")


def parse_value(kind: str, text: str) -> Any:
    if not (match := GRAMMAR[kind].fullmatch(text)):
        raise ValueError(f"not of type {kind}: {text!r}")
    if kind == "s":
        return text
    if kind == "y":
        return text == "1"
    if kind == "i":
        value = -natural(text[1:]) if text[0] == "-" else natural(text)
        require(-(2**63) <= value < 2**63, "the integer does not fit 64 bits")
        return value
    if kind == "f":
        require(math.isfinite(float(text)), "the float is not finite")
        return float(text)
    parts = match.groupdict("")
    if "date" in parts:
        date.fromisoformat(parts["date"])
    if "time" not in parts:
        return text
    time.fromisoformat(parts["time"])
    fraction = parts["fraction"].rstrip("0").rstrip(".")
    return text[: match.end("time")] + fraction + parts.get("zone", "")


def loads(data: bytes) -> Document:
    """Reads a whole document, or raises ValueError."""
    require(data.startswith(b"0.6\n"), "the version is not 0.6")
    at = 4
    schemas = []
    while data.startswith(b"#", at):
        line_end = data.index(b"\n", at)
        schemas.append([parse_column(part) for part in data[at:line_end].decode().split(" ")])
        at = line_end + 1
    check_schemas(schemas)

    def take(size: int, end: int) -> bytes:
        nonlocal at
        require(size <= end - at, "a row is cut short")
        at += size
        return data[at - size : at]

    def number(end: int) -> int:
        if not (match := NUMBER_LINE.match(data, at, end)):
            raise ValueError(f"no count or length at byte {at}")
        return natural(take(len(match[0]), end)[:-1].decode())

    def read_rows(schema: list[Column], rows: list[Row], end: int) -> Walk:
        require(end <= len(data), "a list is longer than the document")
        for _ in range(number(end)):
            row: Row = {}
            for name, kind, size in schema:
                if kind == "list":
                    length = number(end)
                    row[name] = []
                    yield read_rows(schemas[size - 1], row[name], at + length)
                elif kind == "b":
                    row[name] = take(size, end)
                else:
                    row[name] = parse_value(kind, take(size, end).partition(b"\0")[0].decode())
            require(take(1, end) == b"\n", "a row does not end in a line feed")
            rows.append(row)
        require(at == end, "bytes follow the last row")

    document = Document(schemas, [])
    finish(read_rows(schemas[0], document.rows, len(data)))
    return document


def declare(column: Column) -> str:
    kind = "" if column.type == "list" else column.type + ":"
    declaration = f"#{column.name}:{kind}{column.number}"
    require(parse_column(declaration)[:2] == column[:2], "the column cannot be declared")
    return declaration


def field(column: Column, value: Any) -> bytes:
    if column.type == "b":
        require(len(value) == column.number, "the bytes are not exactly the size")
        return bytes(value)
    text = str(int(value) if column.type == "y" else value)
    checked = parse_value(column.type, text)
    spelled = (checked if column.type in "tnz" else text).encode()
    require(len(spelled) <= column.number, "the value is too long")
    return spelled.ljust(column.number, b"\0")


def dumps(document: Document) -> bytes:
    """Writes a document, or raises ValueError."""
    schemas = document.schemas
    check_schemas(schemas)
    lines = ["0.6", *(" ".join(map(declare, schema)) for schema in schemas), ""]
    pieces = ["\n".join(lines).encode()]
    written = 0

    def put(piece: bytes) -> None:
        nonlocal written
        pieces.append(piece)
        written += len(piece)

    def write_rows(schema: list[Column], rows: list[Row]) -> Walk:
        nonlocal written
        put(b"%d\n" % len(rows))
        for row in rows:
            for column in schema:
                require(row.get(column.name) is not None, "a value is missing")
                if column.type == "list":
                    # The length is known only afterwards, so its place is kept.
                    place, start = len(pieces), written
                    put(b"")
                    yield write_rows(schemas[column.number - 1], row[column.name])
                    pieces[place] = b"%d\n" % (written - start)
                    written += len(pieces[place])
                else:
                    put(field(column, row[column.name]))
            put(b"\n")

    finish(write_rows(schemas[0], document.rows))
    return b"".join(pieces)
