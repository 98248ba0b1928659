"""From a JSON value to a bare body: first a tree of objects, then their words."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from language import Schema, Type, require
from reading import BITS, ELEMENTS
from scalars import signed, take_apart, to_bits, unwrap


class Node(NamedTuple):
    """An object: its pointer less the offset, and its words and pointer slots in order."""

    pointer: int
    parts: Sequence["bytes | Node | None"]


def words(bits: int, count: int) -> bytes:
    return bits.to_bytes(8 * count, "little")


def struct_node(data: bytes, slots: Sequence[Node | None]) -> Node:
    require(max(len(data) // 8, len(slots)) < 2**16, "a section is too long")
    return Node(len(data) // 8 << 32 | len(slots) << 48, [data, *slots])


def list_node(element: int, count: int, parts: Sequence[bytes | Node | None]) -> Node:
    return Node(1 | element << 32 | count << 35, parts)


def byte_list(payload: bytes) -> Node:
    return list_node(2, len(payload), [payload + bytes(-len(payload) % 8)])


def bit_stream(numbers: Sequence[int], width: int) -> int:
    return int("0" + "".join(f"{each:0{width}b}" for each in reversed(numbers)), 2)


def flat(element: int, numbers: Sequence[int]) -> Node:
    size = (len(numbers) * BITS[element] + 63) // 64
    return list_node(element, len(numbers), [words(bit_stream(numbers, BITS[element]), size)])


def block(values: list[int]) -> Node | None:
    if not values:
        return None
    deltas = [signed(after - before, 64) for before, after in pairwise(values)]
    zigzags = [(delta << 1 ^ delta >> 63) % 2**64 for delta in deltas]
    floor = min(zigzags, default=0)
    width = (max(zigzags, default=floor) - floor).bit_length()
    entries = bit_stream([each - floor for each in zigzags], width)
    bits = len(values) | values[0] << 32 | floor << 96 | width << 160 | entries << 168
    return byte_list(bits.to_bytes(21 + (len(deltas) * width + 7) // 8, "little"))


def payload_of(of: Type, value: str | None) -> bytes:
    return (value or "").encode() if of.kind == "String" else bytes.fromhex(value or "")


def unless_empty(node: Node | None) -> Node | None:
    """Null for a list with no elements."""
    return node if node and node.pointer >> 35 else None


class Writer:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.body = bytearray(8)

    def message(self, value: Any) -> bytes:
        self.place(self.struct(self.schema.root, value), 0, 1)
        return bytes(self.body)

    def place(self, node: Node, at: int, depth: int) -> None:
        require(depth <= 64, "too deep")
        offset = len(self.body) // 8 - at - 1 if node.pointer else -1
        self.body[8 * at : 8 * at + 8] = words(node.pointer | offset % 2**30 << 2, 1)
        children = []
        for part in node.parts:
            if isinstance(part, Node):
                children.append((part, len(self.body) // 8))
            self.body += part if isinstance(part, bytes) else bytes(8)
        for child, slot in children:
            self.place(child, slot, depth + 1)

    def struct(self, of: Type, value: Any) -> Node:
        data, values = take_apart(of, value)
        slots: list[Node | None] = []
        for field, each in zip(of.variants[data].fields, values, strict=True):
            if field.presence is not None:
                data |= (each is not None) << field.presence
            if field.offset is not None:
                data |= to_bits(field.type.required, each) << field.offset
            elif self.schema.is_var_column(field.type):
                slots += self.columns(field.type.item, each)
            else:
                slots.append(self.slot(field.type, each))
        slots += [None] * (of.slots - len(slots))
        return struct_node(words(data, of.data), slots)

    def slot(self, of: Type, value: Any) -> Node | None:
        if of.kind == "Option":
            return None if value is None else self.object(of.item, unwrap(of.item, value))
        if value == [] and self.schema.columnar and of.item.compound:
            return None
        return self.object(of, value)

    def object(self, of: Type, value: Any) -> Node | None:
        if of.compound:
            return self.struct(of, value)
        return self.items(of.item, value) if of.kind == "List" else byte_list(payload_of(of, value))

    def items(self, of: Type, values: list[Any]) -> Node | None:
        if self.schema.columnar and of.compound:
            return self.group(of, values)
        if self.schema.columnar and of.kind == "Int":
            return block([to_bits(of, each) for each in values])
        if of.kind in ELEMENTS:
            return flat(ELEMENTS[of.kind], [to_bits(of, each) for each in values])
        if of.required.width is not None:
            of, values = self.schema.cell(of), [{"cell": each} for each in values]
        if not of.compound:
            return list_node(6, len(values), [self.slot(of, each) for each in values])
        tag = words(len(values) << 2 | of.data << 32 | of.slots << 48, 1)
        parts = [part for each in values for part in self.struct(of, each).parts]
        return list_node(7, len(values) * (of.data + of.slots), [tag, *parts])

    def group(self, of: Type, values: list[Any]) -> Node:
        rows = [take_apart(of, each) for each in values]
        slots = [unless_empty(flat(2, [tag for tag, _ in rows]))] if of.discriminant else []
        for ordinal, variant in enumerate(of.variants):
            own = [fields for tag, fields in rows if tag == ordinal]
            for index, field in enumerate(variant.fields):
                slots += self.columns(field.type, [fields[index] for fields in own])
        return struct_node(words(len(rows), 1), slots)

    def columns(self, of: Type, rows: list[Any]) -> list[Node | None]:
        if of.kind == "Unit":
            return []
        if of.compound:
            return [self.group(of, rows) if rows else None]
        if of.kind in ("String", "Bytes"):
            payloads = [payload_of(of, each) for each in rows]
            lengths = flat(4, [len(each) for each in payloads])
            return [unless_empty(lengths), unless_empty(byte_list(b"".join(payloads)))]
        if of.kind == "List":
            joined = [item for each in rows for item in each or []]
            lengths = flat(4, [len(each or []) for each in rows])
            return [unless_empty(lengths), *self.columns(of.item, joined)]
        if of.kind == "Option":
            validity = unless_empty(flat(1, [each is not None for each in rows]))
            if of.item.compound:
                rows = [unwrap(of.item, each) for each in rows if each is not None]
            return [validity, *self.columns(of.item, rows)]
        return [unless_empty(self.items(of, rows))]
