"""The adapter."""

import json
import struct
import sys
from functools import lru_cache
from typing import Any

from framing import bodies, frame
from language import Schema, require
from reading import Reader
from writing import Writer

OPS = ["check", "decode", "encode", "recode", "hash"]

compiled = lru_cache(maxsize=64)(Schema)
hash_of = lru_cache(maxsize=64)(Schema.hash)


def decode(schema: Schema, wire: str, data: bytes) -> Any:
    found = [data] if wire == "bare" else bodies(data, hash_of(schema))
    messages = [Reader(schema, body).message() for body in found]
    require(wire == "stream" or len(messages) == 1, "expected one message")
    return messages if wire == "stream" else messages[0]


def encode(schema: Schema, wire: str, value: Any) -> bytes:
    if wire == "bare":
        return Writer(schema).message(value)
    if wire != "stream":
        return frame(Writer(schema).message(value), wire == "packed", None)
    return b"".join(
        frame(Writer(schema).message(each), False, None if index else hash_of(schema))
        for index, each in enumerate(value)
    )


def answer(request: dict[str, Any]) -> dict[str, Any]:
    op = request["op"]
    if op == "hello":
        return {"ok": {"name": "planted", "version": "1", "ops": OPS}}
    schema = compiled(request["source"], request["root"], request["layout"])
    if op == "hash":
        return {"ok": f"{hash_of(schema):016x}"}
    wire = request["wire"]
    value = (
        request["value"] if op == "encode" else decode(schema, wire, bytes.fromhex(request["hex"]))
    )
    if op in ("check", "decode"):
        return {"ok": value if op == "decode" else None}
    return {"ok": encode(schema, wire, value).hex()}


def serve() -> None:
    for line in sys.stdin.buffer:
        request = json.loads(line)
        try:
            reply = answer(request)
        except (ValueError, struct.error, RecursionError) as error:
            reply = {"reject": str(error)}
        print(json.dumps({"id": request["id"], **reply}), flush=True)
