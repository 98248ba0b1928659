"""A jalapenojson adapter with one planted fault, for measuring `wireproof fuzz`.

    jjson.py --list    names the faults
    jjson.py NAME      is the example adapter with that fault; `none` plants nothing

A fault is one edit to the source of the example library.
"""

import runpy
import sys
from pathlib import Path
from types import ModuleType

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "jjson-python"

FAULTS = {
    # The header
    "version-by-prefix": (
        'require(data.startswith(b"0.6\\n"), "the version is not 0.6")\n    at = 4',
        'require(data.startswith(b"0.6"), "version")\n    at = data.index(b"\\n") + 1',
    ),
    "header-split-on-any-space": ('.decode().split(" ")', ".decode().split()"),
    "header-read-as-latin-1": ("line_end].decode()", 'line_end].decode("latin-1")'),
    "name-may-hold-nul": (r"[^: \n\0]*", r"[^: \n]*"),
    "name-loses-leading-hashes": ('r"#([^', 'r"#+([^'),
    "names-compared-without-case": ("{column.name for", "{column.name.lower() for"),
    "only-first-schema-checked": ("    for schema in schemas:", "    for schema in schemas[:1]:"),
    "size-zero-allowed": ("0*([1-9][0-9]*)", "([0-9]+)"),
    "size-in-unicode-digits": ("0*([1-9][0-9]*)", r"0*([1-9]\d*)"),
    "size-wraps-at-32-bits": ("natural(match[3]))", "natural(match[3]) % 2**32)"),
    "schema-number-of-one-digit": ("schemas[size - 1]", "schemas[int(str(size)[0]) - 1]"),
    "digit-limit-in-numbers": ('int(digits.lstrip("0")[:30] or "0")', "int(digits)"),
    # Rows and lists
    "count-may-have-plus": (r'rb"([0-9]+)\n"', r'rb"\+?([0-9]+)\n"'),
    "count-may-end-in-crlf": (r'rb"([0-9]+)\n"', r'rb"([0-9]+)\r?\n"'),
    "count-wraps-at-64-bits": ("range(number(end))", "range(number(end) % 2**64)"),
    "count-of-one-byte": ("range(number(end))", "range(number(end) % 256)"),
    "trailing-line-feed-allowed": ("at == end,", 'at == end or data[at:] == b"\\n",'),
    "separator-unchecked": ('take(1, end) == b"\\n"', "take(1, end)"),
    "list-length-is-an-upper-bound": ("at == end,", "at == end or end < len(data),"),
    "depth-capped": (
        "stack.append(inner)",
        'require(len(stack) < 1000, "deep"); stack.append(inner)',
    ),
    # Values
    "padding-trimmed-not-cut": ('.partition(b"\\0")[0]', '.rstrip(b"\\0")'),
    "tail-must-be-utf-8": ('.partition(b"\\0")[0].decode()', '.decode().partition("\\0")[0]'),
    "bytes-lose-trailing-nul": ("= take(size, end)\n", '= take(size, end).rstrip(b"\\0")\n'),
    "string-loses-trailing-space": (
        '"s":\n        return text',
        '"s":\n        return text.rstrip(" ")',
    ),
    "string-loses-byte-order-mark": ("[0].decode())", '[0].decode("utf-8-sig"))'),
    "string-may-hold-surrogates": ("[0].decode())", '[0].decode(errors="surrogatepass"))'),
    "integer-may-end-in-line-feed": ('r"-?[0-9]+")', r'r"-?[0-9]+\n?")'),
    "integer-through-a-double": ("        return value\n", "        return int(float(value))\n"),
    "smallest-integer-refused": ("-(2**63) <= value", "-(2**63) < value"),
    "largest-integer-off-by-one": ("value < 2**63", "value <= 2**63"),
    "float-may-end-in-point": (r"(\.[0-9]+)?([eE]", r"(\.[0-9]*)?([eE]"),
    "float-exponent-in-lower-case": ("[eE]", "e"),
    "float-overflow-allowed": ("math.isfinite(float(text))", "True"),
    "empty-boolean-is-false": ('r"[01]"', 'r"[01]?"'),
    "every-fourth-year-leaps": (
        'date.fromisoformat(parts["date"])',
        'date.fromisoformat(f"{2000 + int(text[:4]) % 4}{text[4:10]}")',
    ),
    "leap-second-allowed": (
        'time.fromisoformat(parts["time"])',
        'time.fromisoformat(parts["time"].replace(":59:60", ":59:59"))',
    ),
    "nanoseconds-allowed": ("{1,6}", "{1,9}"),
    "zero-fraction-keeps-point": ('.rstrip("0").rstrip(".")', '.rstrip("0")'),
    "offset-minutes-unchecked": ("[0-5][0-9])", "[0-9]{2})"),
    "small-offset-loses-sign": (
        'parts.get("zone", "")',
        'parts.get("zone", "").replace("-00:", "+00:")',
    ),
    # Writing
    "length-counted-in-characters": ("len(spelled) <=", "len(spelled.decode()) <="),
    "short-bytes-padded": (
        'len(value) == column.number, "the bytes are not exactly the size")\n        return bytes(value)',
        'len(value) <= column.number, "long")\n        return value.ljust(column.number, b"\\0")',
    ),
    "break-byte-written": (r'r"[^\0]*"', 'r"(?s).*"'),
    "float-written-in-15-digits": (
        "    checked =",
        '    text = f"{value:.15g}" if column.type == "f" else text\n    checked =',
    ),
    "fraction-written-in-milliseconds": (
        "    require(len(spelled)",
        (
            '    if column.type in "tnz":\n'
            '        filled = re.sub(rb"\\.[0-9]+", lambda m: m[0].ljust(4, b"0"), spelled)\n'
            "        spelled = filled if len(filled) <= column.number else spelled\n"
            "    require(len(spelled)"
        ),
    ),
    "false-taken-for-missing": (
        "row.get(column.name) is not None",
        "row.get(column.name) is not None and row[column.name] is not False",
    ),
    "inner-length-counted-as-one-digit": ("written += len(pieces[place])", "written += 2"),
    "name-written-unchecked": ("parse_column(declaration)[:2] == column[:2]", "column.number"),
}


def main(name: str) -> None:
    if name == "--list":
        print(*FAULTS, sep="\n")
        return
    source = (EXAMPLE / "jalapeno.py").read_text(encoding="utf-8")
    if name != "none":
        sound, faulty = FAULTS[name]
        if source.count(sound) != 1:
            sys.exit(f"{name}: the library no longer holds {sound!r} exactly once")
        source = source.replace(sound, faulty)
    library = sys.modules["jalapeno"] = ModuleType("jalapeno")
    exec(source, library.__dict__)  # noqa: S102 - the source is the project's own
    sys.path.insert(0, str(EXAMPLE))
    runpy.run_path(str(EXAMPLE / "adapter.py"), run_name="__main__")


if __name__ == "__main__":
    main(sys.argv[1])
