"""Frames and packing."""

import struct
from collections.abc import Iterator

from language import require

PACKED, HASH = 1, 2


def pack(body: bytes) -> bytes:
    packed, at = bytearray(), 0
    while at < len(body):
        word = body[at : at + 8]
        tag = sum(1 << n for n, byte in enumerate(word) if byte)
        packed += bytes([tag]) + word.replace(b"\0", b"")
        at = end = at + 8
        if tag in (0, 255):
            zeros = (0, 1) if tag else (8,)
            while end < min(len(body), at + 8 * 255) and body[end : end + 8].count(0) in zeros:
                end += 8
            packed += bytes([(end - at) // 8]) + (body[at:end] if tag else b"")
        at = end
    return bytes(packed)


def unpack(packed: bytes) -> bytes:
    body, at = bytearray(), 0

    def take(count: int) -> bytes:
        nonlocal at
        at += count
        require(at <= len(packed), "the packed body stops short")
        return packed[at - count : at]

    while at < len(packed):
        (tag,) = take(1)
        body += b"".join(take(1) if tag >> n & 1 else b"\0" for n in range(8))
        if tag == 0:
            body += bytes(8 * take(1)[0])
        elif tag == 255:
            body += take(8 * take(1)[0])
        require(len(body) <= 2**24, "the body is too large")
    return bytes(body)


def frame(body: bytes, packed: bool, layout_hash: int | None) -> bytes:
    sent = pack(body) if packed else body
    flags = PACKED * packed | HASH * (layout_hash is not None)
    header = struct.pack("<4sBBHI", b"TDB1", 1, flags, 0, len(sent))
    return header + (b"" if layout_hash is None else struct.pack("<Q", layout_hash)) + sent


def bodies(stream: bytes, layout_hash: int) -> Iterator[bytes]:
    while stream:
        magic, version, flags, reserved, length = struct.unpack_from("<4sBBHI", stream)
        require(magic == b"TDB1", "wrong magic")
        require(version == 1, "wrong version")
        require(flags < 4, "reserved flags")
        require(reserved == 0, "reserved bytes")
        start = 20 if flags & HASH else 12
        if flags & HASH:
            require(struct.unpack_from("<Q", stream, 12)[0] == layout_hash, "wrong hash")
        sent, stream = stream[start : start + length], stream[start + length :]
        require(len(sent) == length, "the frame is short")
        yield unpack(sent) if flags & PACKED else sent
