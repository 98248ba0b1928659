"""A wireproof adapter for a @FORMAT@ library. Run it with:

wireproof run @RUN@ -- python3 adapter.py
"""

import json
import os
import sys
from collections import Counter
from collections.abc import Callable
from types import FrameType
from typing import Any

Request = dict[str, Any]

# Descriptor 1 carries the protocol, so it is set aside and whatever the library prints goes to the log.
REPLIES = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
sys.stdout = sys.stderr

# ==== YOUR CODE BEGINS ====

NAME = "my-library"
VERSION = "0.0"

# The errors by which the library refuses input. Any other error is reported as a crash.
REFUSALS: tuple[type[Exception], ...] = (ValueError,)

# @OPS@
#
# Each function is given the input bytes and the request. Bytes in its result are sent as hex.
# Raise NotImplementedError for a request that the library has no way to take.
OPS: dict[str, Callable[[bytes, Request], Any]] = {
    # "@OP@": lambda data, request: my_library.@OP@(@INPUT@),
}

# ==== YOUR CODE ENDS ====


def answer(request: Request) -> dict[str, Any]:
    if request["op"] == "hello":
        if not OPS:
            print(f"Add an op to OPS in {__file__}, under YOUR CODE BEGINS.")
        return {"ok": {"name": NAME, "version": VERSION, "ops": list(OPS)}}
    if request["op"] not in OPS:
        return {"unsupported": "no such op"}
    try:
        return {"ok": OPS[request["op"]](bytes.fromhex(request.get("hex", "")), request)}
    except NotImplementedError as error:
        return {"unsupported": str(error)}
    except REFUSALS as error:
        return {"reject": str(error)}


def traced_answer(request: Request) -> dict[str, Any]:
    """Adds the `edges` that guide `wireproof fuzz`: how often each line followed another."""
    steps: Counter[tuple[str, int, int]] = Counter()

    def enter(frame: FrameType, *_: object) -> Any:
        name, last = frame.f_code.co_name, 0

        def step(frame: FrameType, *_: object) -> None:
            nonlocal last
            steps[name, last, frame.f_lineno] += 1
            last = frame.f_lineno

        package = frame.f_globals.get("__name__", "").partition(".")[0]
        return None if package in sys.stdlib_module_names else step

    sys.settrace(enter)
    reply = answer(request)
    sys.settrace(None)
    edges = {f"{name}:{last}:{line}": count for (name, last, line), count in steps.items()}
    return {**reply, "edges": edges}


def main() -> None:
    respond = answer
    for line in sys.stdin.buffer:
        request = json.loads(line)
        if request.get("coverage"):
            respond = traced_answer
        reply = {"id": request["id"], **respond(request)}
        print(json.dumps(reply, default=lambda data: memoryview(data).hex()), file=REPLIES)
        REPLIES.flush()


if __name__ == "__main__":
    main()
