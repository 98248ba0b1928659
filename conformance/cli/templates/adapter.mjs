// A wireproof adapter for a @FORMAT@ library. Run it with:
//
//   wireproof run @RUN@ -- node adapter.mjs

// Descriptor 1 carries the protocol, so it is set aside and whatever the library prints goes to the log.
// A library may print while it is imported, so this is an import too, and has to stay the first.
import "data:text/javascript,\
  import { closeSync, openSync } from 'node:fs';\
  globalThis.wireproofReplies = openSync('/dev/stdout', 'a');\
  closeSync(1);\
  openSync('/dev/stderr', 'a');";

import { Buffer } from "node:buffer";
import console from "node:console";
import { writeFileSync } from "node:fs";
import process from "node:process";

/** @typedef {Record<string, any>} Request */

/** Thrown for a request that the library has no way to take. */
class Unsupported extends Error {}

// ==== YOUR CODE BEGINS ====

// import * as myLibrary from "./my-library.js";

const NAME = "my-library";
const VERSION = "0.0";

/**
 * Whether the library threw this to refuse its input. Any other error is reported as a crash.
 * The engine itself throws TypeError, RangeError and ReferenceError, so those are bugs by default.
 * @param {unknown} error
 */
function isRefusal(error) {
  return ![TypeError, RangeError, ReferenceError].some((bug) => error instanceof bug);
}

// @OPS@
//
// Each function is given the input bytes and the request, and may be async. In its result, bytes
// are sent as hex, and a BigInt, -0, NaN or an infinity as a string.
/** @type {Record<string, (data: Buffer, request: Request) => unknown>} */
const OPS = {
  // @OP@: (data, request) => myLibrary.@OP@(@INPUT@),
};

// ==== YOUR CODE ENDS ====

/** @param {Request} request */
async function answer(request) {
  if (request.op === "hello") {
    const ops = Object.keys(OPS);
    if (ops.length === 0) console.error(`Add an op to OPS in ${process.argv[1]}, under YOUR CODE BEGINS.`);
    return { ok: { name: NAME, version: VERSION, ops } };
  }
  if (!Object.hasOwn(OPS, request.op)) return { unsupported: "no such op" };
  try {
    return { ok: (await OPS[request.op](Buffer.from(request.hex ?? "", "hex"), request)) ?? null };
  } catch (error) {
    if (error instanceof Unsupported) return { unsupported: error.message };
    if (isRefusal(error)) return { reject: String(error) };
    throw error;
  }
}

/**
 * Spells what JSON lacks as the protocol does.
 * @this {Record<string, unknown>}
 * @param {string} key
 * @param {unknown} value
 */
function spell(key, value) {
  // A Buffer has been through its own toJSON by now.
  const original = this[key];
  if (original instanceof Uint8Array) return Buffer.from(original).toString("hex");
  if (Object.is(value, -0)) return "-0";
  if (typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))) return String(value);
  return value;
}

/** Starts V8's block coverage. The function returned gives the `edges` that guide `wireproof fuzz`. */
async function startCoverage() {
  const session = new (await import("node:inspector/promises")).Session();
  session.connect();
  await session.post("Profiler.enable");
  await session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  return async () => {
    const { result } = await session.post("Profiler.takePreciseCoverage");
    const edges = new Map();
    for (const { url, functions } of result.filter((script) => script.url.startsWith("file:"))) {
      // V8 also lists the blocks that were skipped, which tell as much.
      for (const { startOffset, count } of functions.flatMap((it) => it.ranges)) {
        edges.set(`${url.slice(-24)}:${startOffset}:${count ? "taken" : "skipped"}`, count || 1);
      }
    }
    return Object.fromEntries(edges);
  };
}

// Not node:readline, which may also end a line at U+2028, a character that requests can hold.
let pending = "";
let takeEdges;
for await (const chunk of process.stdin.setEncoding("utf8")) {
  const lines = chunk.split("\n");
  lines[0] = pending + lines[0];
  pending = lines.pop();
  for (const line of lines) {
    const request = JSON.parse(line);
    if (request.coverage) takeEdges = await startCoverage();
    const reply = JSON.stringify({ id: request.id, ...(await answer(request)), edges: await takeEdges?.() }, spell);
    writeFileSync(Reflect.get(globalThis, "wireproofReplies"), reply + "\n");
  }
}
