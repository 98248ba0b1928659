"""A TDBIN adapter with one planted fault, for measuring the corpus and `wireproof fuzz`.

    tdbin.py --list      names the faults
    tdbin.py --styles    names the legal variations, none of which may fail
    tdbin.py NAME...     is the adapter with those; `none` changes nothing

Each is a few edits to the source of the codec in tdbin_codec/, which shares nothing with the
reference. An edit is the sound text followed by what replaces it.
"""

import sys
from pathlib import Path
from types import ModuleType

CODEC = Path(__file__).resolve().parent / "tdbin_codec"
MODULES = ["language", "scalars", "reading", "writing", "framing", "serving"]

FAULTS = {
    # Schemas and layout
    "comment-ends-at-a-brace": ('"#.*"', '"#[^}\\n]*"'),
    "no-back-filling": (
        "offset, mask = 0,",
        "offset, mask = -(-used.bit_length() // (width or 1)) * width,",
    ),
    "wide-fields-aligned-to-a-word": ("offset += width", "offset += min(width, 64)"),
    "discriminant-of-three-bits": ("(1, 2, 4, 8, 16)", "(1, 2, 3, 4, 8, 16)"),
    "discriminant-too-wide-when-full": ("2**w >= len(declared)", "2**w > len(declared) or w == 16"),
    "discriminant-takes-a-word": (
        "(1 << struct.discriminant) - 1",
        "2**64 - 1 if struct.discriminant else 0",
    ),
    "union-as-large-as-its-last-variant": ("max(struct.slots, variant.slots)", "variant.slots"),
    # Values
    "integer-through-a-double": ("str(signed(bits, 64))", "str(int(float(signed(bits, 64))))"),
    "negative-zero-lost": ("ratio = float(value)", "ratio = float(value) + 0.0"),
    "uuid-in-windows-order": (
        "UUID(bytes=",
        "UUID(bytes_le=",
        "(value).bytes,",
        "(value).bytes_le,",
    ),
    "mantissa-of-64-bits": ("bits % 2**96", "bits % 2**64"),
    "largest-scale-refused": ("scale <= 28", "scale < 28"),
    "byte-order-mark-stripped": ("payload.decode()", 'payload.decode("utf-8-sig")'),
    "text-ends-at-nul": ("payload.decode()", 'payload.decode().partition("\\0")[0]'),
    "surrogates-accepted": ("payload.decode()", 'payload.decode(errors="surrogatepass")'),
    "unknown-variant-is-the-last": (
        'require(ordinal < len(of.variants), "unknown variant")',
        "ordinal = min(ordinal, len(of.variants) - 1)",
    ),
    "integer-wraps-when-written": ("-(2**63) <= int(value) < 2**63", "True"),
    # Pointers
    "offsets-unsigned": ("signed(word >> 2, 30)", "(word >> 2 & 2**30 - 1)"),
    "offset-of-16-bits": ("signed(word >> 2, 30)", "signed(word >> 2, 16)"),
    "count-of-16-bits": ("& 7, word >> 35", "& 7, word >> 35 & 0xFFFF"),
    "capability-read-as-list": ("word & 3 < 2", "word & 3 != 2"),
    "start-unchecked": ("start >= 0", "True"),
    "end-one-word-late": ("words <= len(self.body) // 8,", "words <= len(self.body) // 8 + 1,"),
    "empty-list-at-the-end-refused": ("start + words <= len", "start + max(words, 1) <= len"),
    "stray-bytes-ignored": ("body and len(body) % 8 == 0", "body"),
    "tag-kind-unchecked": ("tag & 3 == 0", "True"),
    "tag-may-count-too-few": ("slots) == words - 1", "slots) <= words - 1"),
    "depth-one-short": (
        '(depth <= 64, "too deep")\n        start',
        '(depth < 64, "deep")\n        start',
    ),
    "depth-restarts-in-unknown-slots": (
        "of.slots :]:\n            self.skip(extra, target.depth)",
        "of.slots :]:\n            self.skip(extra, 2)",
    ),
    "flat-lists-cost-nothing": (
        "self.words_left -= words",
        "self.words_left -= words * (element > 5)",
    ),
    "extra-slots-unverified": ("in slots[of.slots :]", "in slots[:0]"),
    "unknown-lists-verified-in-part": (
        "in elements(target) if",
        "in islice(elements(target), 1) if",
    ),
    "dead-slots-unchecked": ("self.bits(dead, 1) == 0", "True"),
    "short-data-read-past": (
        "self.bits(target.start, target.data),",
        "self.bits(target.start, of.data * (target is not NOTHING)),",
    ),
    "long-structs-refused": (
        "        variant = variant_at(of, data",
        '        require(target.data <= of.data, "long")\n        variant = variant_at(of, data',
    ),
    "extra-data-must-be-zero": (
        "        for dead in",
        '        require(data >> 64 * of.data == 0, "stray bits")\n        for dead in',
    ),
    "present-empty-read-as-none": (
        "absent = at is None or self.bits(at, 1) == 0",
        "absent = at is None or self.bits(at, 1) >> 35 == 0",
    ),
    # Writing
    "children-in-reverse": (
        "for child, slot in children:",
        "for child, slot in reversed(children):",
    ),
    "text-padded-with-spaces": ("bytes(-len(payload) % 8)", 'b" " * (-len(payload) % 8)'),
    "full-word-padded-again": ("bytes(-len(payload) % 8)", "bytes(8 - len(payload) % 8)"),
    "dead-slots-trimmed": ("[None] * (of.slots - len(slots))", "[]"),
    "zero-is-absent": ("(each is not None) << field", "bool(each) << field"),
    "empty-struct-written-as-null": ("if node.pointer else -1", "if node.pointer else 0"),
    "empty-list-at-offset-zero": (
        "- at - 1 if node.pointer else",
        "- at - 1 if node.pointer >> 35 or node.pointer & 1 == 0 < node.pointer else 0 if node.pointer else",
    ),
    "empty-text-written-two-ways": (
        "            return None\n        return self.object(of, value)",
        '            return None\n        return None if value == "" and next(TURNS) else self.object(of, value)',
        "class Writer:",
        'TURNS = __import__("itertools").cycle([True, False])\nclass Writer:',
    ),
    # Frames and packing
    "version-zero-accepted": ("version == 1", "version <= 1"),
    "top-flag-ignored": ("flags < 4", "flags & 127 < 4"),
    "one-reserved-byte-checked": ("reserved == 0", "reserved & 255 == 0"),
    "short-frame-accepted": ("len(sent) == length", "True"),
    "second-frame-ignored": ("len(messages) == 1", "len(messages) >= 1"),
    "half-the-hash-compared": ("12)[0] == layout_hash", "12)[0] % 2**32 == layout_hash % 2**32"),
    "hash-differs-between-processes": (
        "state = 0xCBF29CE484222325",
        'state = hash("basis") % 2**64',
    ),
    "hash-in-every-frame": ("None if index else hash_of(schema)", "hash_of(schema)"),
    "missing-run-count-is-zero": (
        "bytes(8 * take(1)[0])",
        "bytes(8 * take(1)[0] if at < len(packed) else 0)",
    ),
    "run-count-signed": ("bytes(8 * take(1)[0])", "bytes(8 * (take(1)[0] & 127))"),
    "run-of-256-words": ("at + 8 * 255", "at + 8 * 256"),
    "zero-bytes-tagged": (
        '        packed += bytes([tag]) + word.replace(b"\\0", b"")',
        '        short = word.rstrip(b"\\0")\n        short = short if len(short) < 8 else word.replace(b"\\0", b"")\n        packed += bytes([tag if word[7] else 2 ** len(short) - 1]) + short',
    ),
    # Layout 2
    "deltas-do-not-wrap": (
        "str(signed(each, 64))",
        "str(signed(values[0], 64) + each - values[0])",
    ),
    "entry-within-eight-bytes": ("offset // 8 + 9", "offset // 8 + 8"),
    "block-may-be-long": ("len(block) == 21", "len(block) >= 21"),
    "block-width-in-whole-bytes": ("- floor).bit_length()", "- floor).bit_length() + 7 & ~7"),
    "floor-always-zero": ("min(zigzags, default=0)", "0"),
    "spare-column-bytes-ignored": ("sum(lengths) == len(joined)", "sum(lengths) <= len(joined)"),
    "long-columns-accepted": ("len(values) == rows", "len(values) >= rows"),
    "child-rows-unchecked": ("rows in (None, count)", "rows is None or rows <= count"),
    "extra-columns-unverified": ("in present:", "in ():"),
    "null-column-refused": (
        "return [from_bits(of, 0)] * rows",
        'require(not rows, "null")\n            return []',
    ),
    "empty-bytes-column-written": (
        'unless_empty(byte_list(b"".join(payloads)))',
        'byte_list(b"".join(payloads)) if rows else None',
    ),
}

STYLES = {
    "null-for-defaults": (
        "            return None\n        return self.object(of, value)",
        '            return None\n        node = self.object(of, value)\n        blank = node and not any(isinstance(it, Node) or it and any(it) for it in node.parts)\n        return None if (of.kind == "record" and blank if of.compound else not value) else node',
    ),
    "empty-struct-at-the-root-word": ("if node.pointer else -1", "if node.pointer else -1 - at"),
    "another-nan": ("0x7FF8 << 48", "2**64 - 1"),
    "zero-has-no-sign": (
        'int(value[0] == "-") << 111',
        '(value[0] == "-" and int(whole + fraction) > 0) << 111',
    ),
    "none-before-some": (
        'Type("inner", (), None, variants, 1)',
        'Type("inner", (), None, variants[::-1], 1)',
    ),
    "no-runs": ("at + 8 * 255", "at"),
    "zeros-in-literal-runs": ("(0, 1) if tag", "range(9) if tag"),
    "hash-in-a-lone-frame": ('wire == "packed", None)', 'wire == "packed", hash_of(schema))'),
    "packed-streams": ("(each), False,", "(each), True,"),
    "another-floor": ("min(zigzags, default=0)", "min(zigzags, default=2**64 - 1)"),
    "empty-child-groups": (
        "self.group(of, rows) if rows else None",
        "self.group(of, rows) if rows or self.wrote_rows else None",
        "        slots = [unless_empty(flat(2",
        "        outer, self.wrote_rows = self.wrote_rows, bool(rows)\n        slots = [unless_empty(flat(2",
        "        return struct_node(words(len(rows)",
        "        self.wrote_rows = outer\n        return struct_node(words(len(rows)",
        "class Writer:",
        "class Writer:\n    wrote_rows = False",
    ),
    "optional-ints-as-words": (
        "            return [validity, *",
        '            if of.item.kind == "Int":\n                return [validity, unless_empty(flat(5, [to_bits(of.item, it) for it in rows]))]\n            return [validity, *',
        "            lanes = self.column(of.item,",
        '            words = of.item.kind == "Int"\n            lanes = self.column(Type("DateTime") if words else of.item,',
    ),
    "root-not-counted": (
        "self.follow(0, 1)",
        "self.follow(0, 0)",
        "value), 0, 1)",
        "value), 0, 0)",
        "self.words_left >= 0",
        "self.words_left >= -1",
    ),
    "null-root-is-the-default": ("root is not NOTHING and ", ""),
    "spare-words-refused": (
        "        return self.struct(self.schema.root, root)",
        '        value = self.struct(self.schema.root, root)\n        require(self.words_left <= 0, "spare words")\n        return value',
    ),
    "stream-needs-its-hash": (
        "    found = [data]",
        '    require(wire != "stream" or data[5:6] in (b"\\2", b"\\3"), "no hash")\n    found = [data]',
    ),
    "zero-stride-refused": (
        "            require(tag & 3",
        '            require(data + slots, "no stride")\n            require(tag & 3',
    ),
    "recode-only": ('["check", "decode", "encode", "recode", "hash"]', '["recode"]'),
    "encode-only": ('["check", "decode", "encode", "recode", "hash"]', '["encode"]'),
    "no-hash-op": (', "recode", "hash"]', ', "recode"]'),
    "published-only": (
        "    schema = compiled(",
        '    if "schema" not in request:\n        return {"unsupported": "not generated"}\n    schema = compiled(',
    ),
}


def main(names: list[str]) -> None:
    if names in (["--list"], ["--styles"]):
        print(*(FAULTS if names == ["--list"] else STYLES), sep="\n")
        return
    sources = {name: (CODEC / f"{name}.py").read_text(encoding="utf-8") for name in MODULES}
    for name in names:
        edits = {"none": (), **FAULTS, **STYLES}[name]
        for sound, changed in zip(edits[::2], edits[1::2], strict=True):
            if sum(source.count(sound) for source in sources.values()) != 1:
                sys.exit(f"{name}: the codec no longer holds {sound!r} exactly once")
            sources = {module: text.replace(sound, changed) for module, text in sources.items()}
    for name, source in sources.items():
        module = sys.modules[name] = ModuleType(name)
        exec(source, module.__dict__)  # noqa: S102 - the source is the project's own
    sys.modules["serving"].serve()


if __name__ == "__main__":
    main(sys.argv[1:])
