// A jalapenojson adapter that says hostile things. Its argument, `ok` or `reject`, is its answer to everything.
// With `dates` it takes all that has a date column, and nothing else.
import { createInterface } from "node:readline";

import { HOSTILE } from "./hostile.mjs";

const hello = { name: `acme ${HOSTILE}`, version: "w".repeat(200), ops: ["check"] };

for await (const line of createInterface({ input: process.stdin })) {
  const { id, op, hex } = JSON.parse(line);
  const hasDate = Buffer.from(hex ?? "", "hex").includes(":d:");
  const answer = process.argv[2] === "ok" || (process.argv[2] === "dates" && hasDate) ? { ok: null } : { reject: HOSTILE };
  process.stderr.write(`log ${HOSTILE}\n`);
  console.log(JSON.stringify({ id, ...(op === "hello" ? { ok: hello } : answer) }));
}
