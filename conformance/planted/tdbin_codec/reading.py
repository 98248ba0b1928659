"""From a bare body to a JSON value, verifying on the way."""

from collections.abc import Iterator
from itertools import chain, islice, repeat
from typing import Any, NamedTuple

from language import Field, Schema, Type, require
from scalars import from_bits, put_together, signed, some, variant_at

STRUCT = 8
BITS = (0, 1, 8, 16, 32, 64, 64, 64)
ELEMENTS = {"Unit": 0, "Bool": 1, "enum": 2, "Int": 5, "Float": 5, "DateTime": 5}


class Target(NamedTuple):
    """A struct or a list. `depth` is that of the pointers in it."""

    element: int
    start: int
    length: int
    data: int
    slots: int
    depth: int


NOTHING = Target(STRUCT, 0, 0, 0, 0, 0)


class Reader:
    def __init__(self, schema: Schema, body: bytes) -> None:
        require(body and len(body) % 8 == 0, "the body is not whole words")
        self.schema, self.body = schema, body
        self.words_left = len(body) // 8 - 1
        self.values_left = 2**20

    def message(self) -> Any:
        root = self.follow(0, 1)
        require(root is not NOTHING and root.element == STRUCT, "the root is no struct")
        return self.struct(self.schema.root, root)

    def bits(self, start: int, words: int) -> int:
        return int.from_bytes(self.body[8 * start : 8 * (start + words)], "little")

    def follow(self, at: int | None, depth: int) -> Target:
        word = 0 if at is None else self.bits(at, 1)
        if at is None or word == 0:
            return NOTHING
        require(word & 3 < 2, "reserved pointer")
        require(depth <= 64, "too deep")
        start = at + 1 + signed(word >> 2, 30)
        element, length, data, slots = STRUCT, 1, word >> 32 & 0xFFFF, word >> 48
        words = data + slots
        if word & 1:
            element, length = word >> 32 & 7, word >> 35
            words = (length * BITS[element] + 63) // 64 + (element == 7)
            data, slots = 0, int(element == 6)
        require(start >= 0, "before the start")
        require(start + words <= len(self.body) // 8, "past the end")
        self.words_left -= words
        require(self.words_left >= 0, "amplification")
        if element == 7:
            tag = self.bits(start, 1)
            start, length, data, slots = (
                start + 1,
                tag >> 2 & 2**30 - 1,
                tag >> 32 & 0xFFFF,
                tag >> 48,
            )
            require(tag & 3 == 0, "the tag is no struct pointer")
            require(length * (data + slots) == words - 1, "the tag disagrees")
        return Target(element, start, length, data, slots, depth + 1)

    def expect(self, at: int | None, depth: int, element: int) -> Target:
        target = self.follow(at, depth)
        require(target is NOTHING or target.element == element, "wrong kind of pointer")
        return target

    def spend(self, values: int) -> int:
        self.values_left -= values
        require(self.values_left >= 0, "too many values")
        return values

    def skip(self, at: int, depth: int) -> None:
        target = self.follow(at, depth)
        for item in elements(target) if target.slots else ():
            for slot in slots_of(item):
                self.skip(slot, target.depth)

    def struct(self, of: Type, target: Target) -> Any:
        data, slots = self.bits(target.start, target.data), slots_of(target)
        variant = variant_at(of, data % 2**of.discriminant)
        values = [self.field(each, data, target) for each in variant.fields]
        for dead in slots[variant.slots : of.slots]:
            require(self.bits(dead, 1) == 0, "a dead slot is not null")
        for extra in slots[of.slots :]:
            self.skip(extra, target.depth)
        return put_together(of, variant, values)

    def field(self, field: Field, data: int, parent: Target) -> Any:
        if field.presence is not None and not data >> field.presence & 1:
            return None
        if field.offset is not None:
            of = field.type.required
            return from_bits(of, (data >> field.offset) % 2 ** (of.width or 0))
        slots = chain(slots_of(parent)[field.slot :], repeat(None))
        if self.schema.is_var_column(field.type):
            return self.var_column(field.type.item, slots, parent.depth, None)
        return self.pointer(field.type, next(slots), parent.depth)

    def pointer(self, of: Type, at: int | None, depth: int) -> Any:
        if of.kind == "Option":
            absent = at is None or self.bits(at, 1) == 0
            return None if absent else some(of.item, self.pointer(of.item, at, depth))
        if of.compound:
            return self.struct(of, self.expect(at, depth, STRUCT))
        if of.kind == "List":
            return self.items(of.item, at, depth)
        return text_or_hex(of, self.bytes_of(self.expect(at, depth, 2)))

    def bytes_of(self, target: Target) -> bytes:
        return self.body[8 * target.start :][: target.length]

    def numbers(self, at: int | None, depth: int, element: int) -> list[int] | None:
        target, width = self.expect(at, depth, element), BITS[element]
        body = self.body[8 * target.start :]
        indexes = range(self.spend(target.length))
        return None if target is NOTHING else [entry(body, n * width, width) for n in indexes]

    def items(self, of: Type, at: int | None, depth: int) -> list[Any]:
        if self.schema.columnar and of.compound:
            return self.group(of, at, depth, None)
        if self.schema.columnar and of.kind == "Int":
            return self.block(at, depth)
        return self.row_items(of, at, depth)

    def row_items(self, of: Type, at: int | None, depth: int) -> list[Any]:
        if of.kind in ELEMENTS:
            return [
                from_bits(of, bits) for bits in self.numbers(at, depth, ELEMENTS[of.kind]) or []
            ]
        pointers = of.required.width is None and not of.compound
        target = self.expect(at, depth, 6 if pointers else 7)
        self.spend(target.length)
        if pointers:
            return [self.pointer(of, item.start, target.depth) for item in elements(target)]
        if of.compound:
            return [self.struct(of, item) for item in elements(target)]
        cell = self.schema.cell(of)
        return [self.struct(cell, item)["cell"] for item in elements(target)]

    def block(self, at: int | None, depth: int) -> list[str]:
        target = self.expect(at, depth, 2)
        if target is NOTHING:
            return []
        block = self.bytes_of(target)
        count, value, floor, width = (
            entry(block, *it) for it in ((0, 32), (32, 64), (96, 64), (160, 8))
        )
        require(count > 0 and width <= 64, "bad block header")
        require(len(block) == 21 + ((count - 1) * width + 7) // 8, "bad block length")
        values = [value]
        for index in range(self.spend(count - 1)):
            zigzag = (floor + entry(block, 168 + index * width, width)) % 2**64
            values.append(values[-1] + (zigzag >> 1 ^ -(zigzag & 1)))
        return [str(signed(each, 64)) for each in values]

    def group(self, of: Type, at: int | None, depth: int, rows: int | None) -> list[Any]:
        target = self.expect(at, depth, STRUCT)
        count = rows or 0 if target is NOTHING else self.bits(target.start, min(target.data, 1))
        require(rows in (None, count), "a group disagrees with its parent")
        if target is NOTHING and count == 0:
            return []
        present = iter(slots_of(target))
        slots, tags = chain(present, repeat(None)), [0] * self.spend(count)
        if of.discriminant:
            tags = self.counted(slots, target.depth, 2, count)
        columns = [
            [
                iter(self.column(it.type, slots, target.depth, tags.count(tag)))
                for it in variant.fields
            ]
            for tag, variant in enumerate(of.variants)
        ]
        for extra in present:
            self.skip(extra, target.depth)
        return [
            put_together(of, variant_at(of, tag), [next(it) for it in columns[tag]]) for tag in tags
        ]

    def counted(
        self, slots: Iterator[int | None], depth: int, element: int, rows: int | None
    ) -> list[int]:
        numbers = self.numbers(next(slots), depth, element)
        require(numbers is None or rows in (None, len(numbers)), "a column disagrees with its rows")
        return numbers or [0] * (rows or 0)

    def var_column(
        self, of: Type, slots: Iterator[int | None], depth: int, rows: int | None
    ) -> list[str]:
        lengths = self.counted(slots, depth, 4, rows)
        joined = self.bytes_of(self.expect(next(slots), depth, 2))
        require(sum(lengths) == len(joined), "the lengths disagree with the bytes")
        rest = iter(joined)
        return [text_or_hex(of, bytes(islice(rest, length))) for length in lengths]

    def column(self, of: Type, slots: Iterator[int | None], depth: int, rows: int) -> list[Any]:
        if of.kind == "Unit":
            return [{}] * rows
        if of.compound:
            return self.group(of, next(slots), depth, rows)
        if of.kind in ("String", "Bytes"):
            return self.var_column(of, slots, depth, rows)
        if of.kind == "List":
            lengths = self.counted(slots, depth, 4, rows)
            joined = iter(self.column(of.item, slots, depth, self.spend(sum(lengths))))
            return [list(islice(joined, length)) for length in lengths]
        if of.kind == "Option":
            valid = self.counted(slots, depth, 1, rows)
            if of.item.compound:
                dense = iter(self.column(of.item, slots, depth, sum(valid)))
                return [some(of.item, next(dense)) if bit else None for bit in valid]
            lanes = self.column(of.item, slots, depth, rows)
            return [lane if bit else None for bit, lane in zip(valid, lanes, strict=False)]
        at = next(slots)
        if at is None or self.bits(at, 1) == 0:
            return [from_bits(of, 0)] * rows
        values = self.items(of, at, depth)
        require(len(values) == rows, "a column of scalars disagrees with its rows")
        return values


def entry(stream: bytes, offset: int, width: int) -> int:
    bits = int.from_bytes(stream[offset // 8 : offset // 8 + 9], "little")
    return bits >> offset % 8 & (1 << width) - 1


def slots_of(struct: Target) -> range:
    return range(struct.start + struct.data, struct.start + struct.data + struct.slots)


def elements(of: Target) -> Iterator[Target]:
    return (of._replace(start=of.start + n * (of.data + of.slots)) for n in range(of.length))


def text_or_hex(of: Type, payload: bytes) -> str:
    return payload.decode() if of.kind == "String" else payload.hex()
