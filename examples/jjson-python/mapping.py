"""Between the library's documents and the JSON of wireproof's adapter protocol."""

from collections.abc import Callable
from typing import Any

from jalapeno import Column, Document, check_schemas, natural

Converters = dict[str, Callable[[Any], Any]]


def extent(kind: str) -> str:
    return "schema" if kind == "list" else "size"


def convert(schemas: list[list[Column]], number: int, rows: Any, converters: Converters) -> Any:
    """Copies rows of a schema, and leaves what is missing for the library to refuse."""
    copies = [dict(row) for row in rows]
    for row in copies:
        for name, kind, inner in schemas[number - 1]:
            if row.get(name) is None:
                continue
            if kind == "list":
                row[name] = convert(schemas, inner, row[name], converters)
            elif kind in converters:
                row[name] = converters[kind](row[name])
    return copies


def to_json(document: Document) -> Any:
    schemas = [
        [{"name": name, "type": kind, extent(kind): str(number)} for name, kind, number in schema]
        for schema in document.schemas
    ]
    return {"schemas": schemas, "rows": convert(document.schemas, 1, document.rows, {"i": str})}


def from_json(value: Any) -> Document:
    schemas = [
        [Column(c["name"], c["type"], natural(c[extent(c["type"])])) for c in schema]
        for schema in value["schemas"]
    ]
    check_schemas(schemas)
    converters: Converters = {"i": int, "f": float, "b": bytes.fromhex}
    return Document(schemas, convert(schemas, 1, value["rows"], converters))
