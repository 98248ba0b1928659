// Makes one page of each kind with the real binary, from hostile subjects, files and texts.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

import { HOSTILE } from "./hostile.mjs";

const binary = join(import.meta.dirname, "../../../target/debug/wireproof");

const SPEC = `# Kettle ${HOSTILE}

Owners MUST read ${HOSTILE}

## [KET-LID] Lids ${HOSTILE}

### [KET-LID-SHUT]

A lid MUST be shut. ![picture](picture.png) [link](javascript:alert(3)) ${HOSTILE}

<div class=injected>block</div>

### [KET-LID-VENT]

A vent SHOULD be open, as [KET-NOWHERE] says.

## [KET-SPOUT]

A spout MAY whistle.

## [KET-PLUG]

A plug MUST fit.
`;

const TARGET = { seconds: 12, executions: 1234567, edges: 2100, useful: 0.62, rules: [], corpus: 310, findings: [] };
const GROWTH = [[0.1, 900], [1, 1700], [4, 2050], [9, 2100]];
const FINDING = { log: `panicked\n${HOSTILE}`, hits: 3, input: HOSTILE, size: 7, replay: HOSTILE, known: false };
const CAMPAIGN = {
  format_version: 1,
  compiler: HOSTILE,
  sanitizer: "address",
  seed: 1,
  lines: { "src/lib.rs": { 1: 4, 2: 0, 4: 0, 9: 1 }, [HOSTILE]: { 1: 1 } },
  targets: [
    { ...TARGET, name: "jjson_read", growth: GROWTH, rules: ["JJSON-LAYOUT", "JJSON-INT", "JJSON-BREAK"] },
    { ...TARGET, name: HOSTILE, growth: GROWTH, rules: ["JJSON-INT", HOSTILE], findings: [{ ...FINDING, id: HOSTILE }] },
    { ...TARGET, name: "jjson_slow", findings: [{ ...FINDING, id: "jjson_slow/fuzz/timeout", known: true }] },
    { ...TARGET, name: "unbuilt", executions: 0, useful: null, problem: { summary: "did not build", log: HOSTILE } },
  ],
};

/** @param {string} folder */
export function makePages(folder) {
  /** @type {(name: string, text: string) => void} */
  const write = (name, text) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  };
  /** @type {(status: number, ...args: string[]) => void} */
  const wireproof = (status, ...args) => {
    const ran = spawnSync(binary, args, { cwd: folder, encoding: "utf8", env: { ...process.env, XDG_CACHE_HOME: folder } });
    assert.equal(ran.status, status, ran.error ?? ran.stderr);
  };

  const run = ["run", "jjson", "--case", "jjson/integer/*", "--case", "jjson/date/*"];
  const adapter = ["--", process.execPath, join(import.meta.dirname, "adapter.mjs")];
  wireproof(1, ...run, "--json", "refuses.json", "--html", "run.html", "--badge", "run.svg", ...adapter, "reject");
  const cases = ["jjson/string/*", "jjson/refuse/null-*"].flatMap((glob) => ["--case", glob]);
  wireproof(1, "run", "jjson", ...cases, "--html", "strings.html", ...adapter, "reject");
  wireproof(1, "run", "tdbin", "--case", "tdbin/unions/*", "--html", "words.html", ...adapter, "reject");
  wireproof(1, ...run, "--html", "two-faults.html", ...adapter, "dates");
  wireproof(1, ...run, "--json", "accepts.json", ...adapter, "ok");

  // Someone else's report can hold anything in any field.
  const keywords = ["format", "class", "level", "outcome"];
  const report = JSON.parse(readFileSync(join(folder, "refuses.json"), "utf8"), (key, value) =>
    typeof value === "string" && !keywords.includes(key) && key !== "id" && key !== "point" ? value + HOSTILE : value,
  );
  report.results[0].id += HOSTILE;
  write("edited.json", JSON.stringify(report));
  wireproof(0, "compare", "accepts.json", "refuses.json", "edited.json", "--html", "compare.html", "--svg", "compare.svg");

  write("kettle.md", SPEC);
  write("plain.txt", `Urn\n\n1.1 An urn MUST hold ${HOSTILE}\n`);
  write("tree/src/<img src=x class=injected>.py", `shut(lid)  # [KET-LID-SHUT] ${HOSTILE}\n# [KET-LID-VENT] [KET-SPOT] ${HOSTILE}\n`);
  write("tree/vectors/lids.toml", `[[case]]\nid = "kettle/shut"\nrules = ["KET-LID-SHUT"]\nhex = "c0ffee" # ${JSON.stringify(HOSTILE)}\n`);
  write("tree/wireproof-trace.toml", `[[waiver]]\nrules = ["KET-PLUG"]\nreason = ${JSON.stringify(HOSTILE)}\n`);
  const results = [
    { id: "kettle/shut", rules: ["KET-LID-SHUT"], outcome: "pass" },
    { id: HOSTILE, rules: ["KET-LID-VENT"], outcome: "crash" },
  ];
  write("results.json", JSON.stringify({ results }));
  const texts = ["--spec", "kettle.md", "--spec", "plain.txt"];
  wireproof(0, "trace", "tree", ...texts, "--results", "results.json", "--html", "trace.html", "--badge", "trace.svg");

  // A real campaign would spend minutes compiling, so this page comes from a stored report.
  write("campaign.json", JSON.stringify(CAMPAIGN));
  wireproof(1, "campaign", "--merge", "campaign.json", "--html", "campaign.html");
}
