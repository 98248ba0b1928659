"""Between JSON values and their bits."""

import math
import re
import struct
import uuid
from typing import Any

from language import Type, Variant, require


def signed(bits: int, width: int) -> int:
    return (bits + (1 << width - 1)) % (1 << width) - (1 << width - 1)


def from_bits(of: Type, bits: int) -> Any:
    if of.kind in ("Int", "DateTime"):
        return str(signed(bits, 64))
    if of.kind == "Float":
        (ratio,) = struct.unpack("<d", bits.to_bytes(8, "little"))
        return {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity", "-0.0": "-0"}.get(
            str(ratio), ratio
        )
    if of.kind == "Uuid":
        return str(uuid.UUID(bytes=bits.to_bytes(16, "little")))
    if of.kind == "Decimal":
        scale = bits >> 96 & 255
        require(scale <= 28, "the scale is over 28")
        digits = str(bits % 2**96).zfill(scale + 1)
        point = len(digits) - scale
        return "-" * (bits >> 111 & 1) + f"{digits[:point]}.{digits[point:]}".removesuffix(".")
    if of.kind == "enum":
        return variant_at(of, bits).name
    return bool(bits) if of.kind == "Bool" else {}


def to_bits(of: Type, value: Any) -> int:
    if value is None or of.kind == "Unit":
        return 0
    if of.kind == "Float":
        ratio = float(value)
        return (
            0x7FF8 << 48
            if math.isnan(ratio)
            else int.from_bytes(struct.pack("<d", ratio), "little")
        )
    if of.kind == "Uuid":
        return int.from_bytes(uuid.UUID(value).bytes, "little")
    if of.kind == "Decimal":
        require(re.fullmatch(r"-?[0-9]+(\.[0-9]{1,28})?", value), "not a decimal")
        whole, _, fraction = value.lstrip("-").partition(".")
        require(int(whole + fraction) < 2**96, "the mantissa is too large")
        return int(whole + fraction) | len(fraction) << 96 | int(value[0] == "-") << 111
    if of.variants:
        return take_apart(of, value)[0]
    require(-(2**63) <= int(value) < 2**63, "the integer is out of range")
    return int(value) % 2**64


def variant_at(of: Type, ordinal: int) -> Variant:
    require(ordinal < len(of.variants), "unknown variant")
    return of.variants[ordinal]


def some(of: Type, value: Any) -> Any:
    """The JSON of an option that holds `value`."""
    return [value] if of.kind == "inner" else value


def unwrap(of: Type, value: Any) -> Any:
    return value[0] if of.kind == "inner" else value


def put_together(of: Type, variant: Variant, values: list[Any]) -> Any:
    if of.kind == "inner":
        return some(variant.fields[0].type, values[0]) if values else None
    named = {each.name: value for each, value in zip(variant.fields, values, strict=True)}
    if of.kind == "record":
        return named
    return {variant.name: values if variant.positional else named} if values else variant.name


def take_apart(of: Type, value: Any) -> tuple[int, list[Any]]:
    """The ordinal and the fields."""
    names = [variant.name for variant in of.variants]
    if of.kind == "inner":
        ordinal = names.index("None" if value is None else "Some")
        return ordinal, [unwrap(each.type, value) for each in of.variants[ordinal].fields]
    if isinstance(value, str):
        return names.index(value), []
    name, payload = ("", value) if of.kind == "record" else next(iter(value.items()))
    variant = of.variants[names.index(name)]
    fields = payload if variant.positional else [payload[each.name] for each in variant.fields]
    return names.index(name), fields
