"""A TSVZ tool with one planted fault, for measuring `wireproof fuzz`.

    tsvz.py --list          names the faults
    tsvz.py NAME ARG...     is `tsvz_tool.py` with that fault; `none` plants nothing

A fault is one edit to the tool's source.
"""

import os
import sys

FAULTS = {
    # Framing and files
    "torn-tail-is-read": ('committed(load(part)).split(b"\\n")[:-1]', 'load(part).split(b"\\n")'),
    "append-joins-torn-tail": ("committed(load(self.parts[-1]))", "load(self.parts[-1])"),
    "cr-ends-a-line": (
        'committed(load(part)).split(b"\\n")[:-1]',
        "committed(load(part)).splitlines()",
    ),
    "crlf-is-data": ('raw.removesuffix(b"\\r")', "raw"),
    "first-member-only": ("data = member.unused_data", "break"),
    "parts-sorted-by-name": ("int(suffixes[0], 16)", "suffixes[0]"),
    "rotated-part-is-read": (' and "rotated" not in suffixes', ""),
    "append-goes-to-first-part": ("self.parts[-1]", "self.parts[0]"),
    "markers-reset-in-each-part": (
        "in self.parts:\n",
        "in self.parts:\n            self.defaults = []\n",
    ),
    # Fields
    "strips-any-whitespace": ('f.rstrip(b" \\t")', "f.rstrip()"),
    "strips-leading-space": ("f.rstrip(", "f.strip("),
    "decodes-twice": (
        'field = field.replace(b"<sep>"',
        'field = field.replace(b"<lt>", b"<").replace(b"<sep>"',
    ),
    "line-feed-not-encoded": ('.replace(b"\\n", b"<LF>")', ""),
    "hash-key-not-encoded": ('fields[0] = b"<#>" + fields[0][1:]', "pass"),
    "quotes-are-removed": (
        "        field = field.replace(",
        "        field = field.strip(b'\"').replace(",
    ),
    # Rows and markers
    "empty-values-delete": ("len(fields) == 1", "not any(cells)"),
    "update-moves-the-key": (
        "        self.rows[key] = [",
        "        self.rows.pop(key, None)\n        self.rows[key] = [",
    ),
    "marker-names-have-case": ("fields[0].lower()", "fields[0]"),
    "defaults-are-merged": (
        "in fields[1:]]\n",
        "in fields[1:]] + self.defaults[len(fields) - 1 :]\n",
    ),
    "always-fills": ("if self.on[FILL]:", "if True:"),
    "digest-leaves-out-comments": (
        "elif self.crc is not None:",
        'elif self.crc is not None and raw[:1] != b"#":',
    ),
    # Operations
    "get-ignores-the-marker": ("key in rows or store.on[GIVE_DEFAULTS]", "True"),
    "popitem-ignores-first": ('arguments == [b"first"]', "False"),
    "setdefault-overwrites": ("if arguments[0] not in rows:", "if True:"),
    "scrub-loses-defaults": ("body + store.markers()", "body"),
    "scrub-binds-rows-anew": (
        "store.switches({STRIP: False}) + body + store.markers()",
        "store.markers() + body",
    ),
    "bulk-input-not-decoded": ("[store.decode(field) for field in fields] for", "fields for"),
}


def main(name: str, words: list[str]) -> int:
    if name == "--list":
        print("\n".join(FAULTS))
        return 0
    with open(os.path.join(os.path.dirname(__file__), "tsvz_tool.py"), encoding="utf-8") as file:
        source = file.read()
    if name != "none":
        old, new = FAULTS[name]
        assert old in source, f"{name} no longer applies"
        source = source.replace(old, new)
    tool: dict[str, object] = {"words": words}
    exec(source + "status = main(words)", tool)  # noqa: S102 - the source is the project's own
    return int(str(tool["status"]))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
