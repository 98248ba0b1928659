"""The schema language, and where fields lie."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")
Use = tuple[str, tuple["Use", ...]]
Declared = tuple[str, bool, list[tuple[str, Use]]]

WIDTHS = {"Unit": 0, "Bool": 1, "Int": 64, "Float": 64, "DateTime": 64, "Uuid": 128, "Decimal": 128}
ARGUMENTS = {**dict.fromkeys([*WIDTHS, "String", "Bytes"], 0), "List": 1, "Option": 1}
NAME = "[A-Za-z_][A-Za-z0-9_]*"
NUMBER = "-?[0-9][0-9_]*"


def require(condition: object, problem: str) -> None:
    if not condition:
        raise ValueError(problem)


class Parser:
    def __init__(self, source: str) -> None:
        found = re.findall(rf"(\s*)({NAME}|{NUMBER}|->|\S)", re.sub("#.*", "", source))
        self.tokens = [("", "")] + [(token, space) for space, token in reversed(found)]
        self.parameters: dict[str, list[str]] = {}
        self.aliases: dict[str, Use] = {}
        self.variants: dict[str, list[Declared]] = {}
        self.eat("typeDiagram")
        while len(self.tokens) > 1:
            self.declaration()

    def eat(self, token: str) -> bool:
        return self.tokens[-1][0] == token and bool(self.tokens.pop())

    def take(self, pattern: str) -> str:
        require(re.fullmatch(pattern, self.tokens[-1][0]), f"expected {pattern}")
        return self.tokens.pop()[0]

    def until(self, end: str, item: Callable[[], T]) -> list[T]:
        items = []
        while not self.eat(end):
            items.append(item())
            token, space = self.tokens[-1]
            require(self.eat(",") or "\n" in space or token == end, "expected a separator")
        return items

    def use(self) -> Use:
        return self.take(NAME), tuple(self.until(">", self.use) if self.eat("<") else ())

    def named(self) -> tuple[str, Use]:
        name = self.take(NAME)
        self.take(":")
        return name, self.use()

    def variant(self) -> Declared:
        name = self.take(NAME)
        if self.eat("="):
            self.take(NUMBER)
        if self.eat("("):
            return name, True, [(str(n), use) for n, use in enumerate(self.until(")", self.use))]
        return name, False, self.until("}", self.named) if self.eat("{") else []

    def signature(self) -> None:
        self.eat("async")
        self.take(r"\(")
        self.until(")", self.named)
        self.take("->")
        self.use()

    def declaration(self) -> None:
        keyword = self.take("function" if self.eat("async") else "type|union|alias|function")
        name = self.take(NAME)
        parameters = self.until(">", lambda: self.take(NAME)) if self.eat("<") else []
        if keyword == "function":
            if not self.eat("{"):
                return self.signature()
            while not self.eat("}"):
                self.signature()
                self.eat(",")
            return None
        require(name not in self.parameters, "declared twice")
        self.parameters[name] = parameters
        self.take("=" if keyword == "alias" else r"\{")
        if keyword == "alias":
            self.aliases[name] = self.use()
        elif keyword == "type":
            self.variants[name] = [("", False, self.until("}", self.named))]
        else:
            self.variants[name] = self.until("}", self.variant)
        return None


@dataclass(eq=False)
class Field:
    name: str
    type: "Type"
    presence: int | None = None
    offset: int | None = None
    slot: int = 0


@dataclass(eq=False)
class Variant:
    name: str
    positional: bool
    fields: list[Field]
    slots: int = 0


@dataclass(eq=False)
class Type:
    """`kind` is a built-in name, or record, enum, union, or inner for an option in an option."""

    kind: str
    arguments: tuple["Type", ...] = ()
    width: int | None = None
    variants: list[Variant] = field(default_factory=list)
    discriminant: int = 0
    data: int = 0
    slots: int = 0

    @property
    def item(self) -> "Type":
        return self.arguments[0]

    @property
    def required(self) -> "Type":
        return self.item if self.kind == "Option" else self

    @property
    def compound(self) -> bool:
        return self.kind in ("record", "union", "inner")


class Schema:
    """Every type that one root reaches."""

    def __init__(self, source: str, root: str, layout: int) -> None:
        self.declared, self.columnar = Parser(source), layout == 2
        self.types: dict[tuple[str, tuple[Type, ...]], Type] = {}
        self.root = self.resolve((root, ()), {})
        require(self.root.variants, "the root is no struct")
        for each in self.types.values():
            self.place(each)
        for each in self.stored_in_lists():
            require(len(each.variants) <= 256, "too many variants for a list")

    def stored_in_lists(self) -> set[Type]:
        """The types whose ordinals, if they have any, take a byte each."""
        items = [each.item for each in self.types.values() if each.kind == "List"]
        if not self.columnar:
            return {each for each in items if each.kind == "enum"}
        waiting, grouped = [each for each in items if each.compound], set()
        while waiting:
            each = waiting.pop()
            if each not in grouped:
                grouped.add(each)
                waiting += [*each.arguments, *(it.type for v in each.variants for it in v.fields)]
        return grouped.union(items)

    def resolve(self, use: Use, scope: dict[str, Type]) -> Type:
        name, arguments = use[0], tuple(self.resolve(each, scope) for each in use[1])
        if name in scope and not arguments:
            return scope[name]
        if name not in self.declared.parameters:
            require(ARGUMENTS.get(name) == len(arguments), f"{name} has no wire form")
            if name == "Option" and arguments[0].kind == "Option":
                arguments = (self.inner_option(arguments[0].item),)
            return self.types.setdefault((name, arguments), Type(name, arguments, WIDTHS.get(name)))
        scope = dict(zip(self.declared.parameters[name], arguments, strict=True))
        if name in self.declared.aliases:
            return self.resolve(self.declared.aliases[name], scope)
        return self.types.get((name, arguments)) or self.instantiate(name, arguments, scope)

    def inner_option(self, item: Type) -> Type:
        variants = [Variant("Some", True, [Field("0", item)]), Variant("None", False, [])]
        return self.types.setdefault(("?", (item,)), Type("inner", (), None, variants, 1))

    def instantiate(self, name: str, arguments: tuple[Type, ...], scope: dict[str, Type]) -> Type:
        declared = self.declared.variants[name]
        require(0 < len(declared) <= 2**16, "too few or too many variants")
        require(len({each[0] for each in declared}) == len(declared), "a variant stands twice")
        made = self.types[name, arguments] = Type("record")
        if declared[0][0]:
            made.kind = "union" if any(each[2] for each in declared) else "enum"
            made.discriminant = next(w for w in (1, 2, 4, 8, 16) if 2**w >= len(declared))
            made.width = made.discriminant if made.kind == "enum" else None
        for title, positional, uses in declared:
            require(len(dict(uses)) == len(uses), "a field stands twice")
            fields = [Field(label, self.resolve(use, scope)) for label, use in uses]
            made.variants.append(Variant(title, positional, fields))
        return made

    def is_var_column(self, of: Type) -> bool:
        return self.columnar and of.kind == "List" and of.item.kind in ("String", "Bytes")

    def place(self, struct: Type) -> None:
        for variant in struct.variants:
            used = (1 << struct.discriminant) - 1
            for each in variant.fields:
                width = each.type.required.width
                if width is None:
                    each.slot = variant.slots
                    variant.slots += 2 if self.is_var_column(each.type) else 1
                    continue
                if each.type.kind == "Option":
                    each.presence, used = first_fit(used, 1)
                each.offset, used = first_fit(used, width)
            struct.data = max(struct.data, (used.bit_length() + 63) // 64)
            struct.slots = max(struct.slots, variant.slots)

    def cell(self, item: Type) -> Type:
        """The struct that holds a wide or an optional scalar in a list."""
        cell = Type("record", variants=[Variant("", False, [Field("cell", item)])])
        self.place(cell)
        return cell

    def hash(self) -> int:
        numbers = {self.root: 0}
        reached, manifest = [self.root], f"{self.columnar}"
        for each in reached:
            lists = [[it.type for it in variant.fields] for variant in each.variants]
            for types in lists or [list(each.arguments)]:
                for it in types:
                    if it not in numbers:
                        numbers[it] = len(reached)
                        reached.append(it)
                manifest += f"{each.kind}{[numbers[it] for it in types]}"
            manifest += ";"
        state = 0xCBF29CE484222325
        for byte in manifest.replace(" ", "").encode():
            state = (state ^ byte) * 0x100000001B3 % 2**64
        return state


def first_fit(used: int, width: int) -> tuple[int, int]:
    offset, mask = 0, (1 << width) - 1
    while used >> offset & mask:
        offset += width
    return offset, used | mask << offset
