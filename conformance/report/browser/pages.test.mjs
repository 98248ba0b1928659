// The pages in headless Chromium. scripts/test-pages builds what this needs, and runs it.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

import { makePages } from "./fixtures.mjs";

const PAGES = ["run", "trace", "compare", "campaign"];

const folder = join(import.meta.dirname, "../../../target/pages");
rmSync(folder, { recursive: true, force: true });
mkdirSync(folder, { recursive: true });
makePages(folder);

const onPath = (process.env.PATH ?? "").split(delimiter).map((directory) => join(directory, "chromium"));
const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
assert.ok(executablePath, "chromium is not on PATH; set CHROMIUM");
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
after(() => browser.close());

/**
 * Opens a file offline, and fails if it logs an error, opens a dialog or asks for anything else.
 * @param {string} file
 * @param {import("playwright-core").BrowserContextOptions} options
 * @param {(page: import("playwright-core").Page) => Promise<void>} body
 */
async function visit(file, options, body) {
  const context = await browser.newContext({ offline: true, viewport: { width: 1280, height: 900 }, ...options });
  const page = await context.newPage();
  const url = pathToFileURL(join(folder, file)).href;
  /** @type {string[]} */
  const incidents = [];
  page.on("pageerror", (error) => incidents.push(error.message));
  page.on("console", (message) => incidents.push(message.text()));
  page.on("dialog", (dialog) => incidents.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.url().startsWith(url) || incidents.push(request.url()));
  await page.goto(url);
  await body(page);
  await context.close();
  assert.deepEqual(incidents, []);
}

/** @param {import("playwright-core").Page} page */
const openEverything = (page) => page.$$eval("details", (all) => all.forEach((details) => (details.open = true)));

/** The lowest contrast of a sign, a pill or any kind of running text against its background. */
function lowestContrast() {
  /** @param {string} colour */
  const luminance = (colour) => {
    const channels = (colour.match(/[\d.]+/g) ?? []).map((part) => Number(part) / (colour.startsWith("rgb") ? 255 : 1));
    const [r, g, b] = channels.map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  /** @type {(element: Element) => string} */
  const background = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return /rgba|\//.test(colour) && element.parentElement ? background(element.parentElement) : colour;
  };
  const contrasts = [...document.querySelectorAll(".sign, .pill, h1, small, dt, .id, .says, .lacking")].map((element) => {
    const pair = [luminance(getComputedStyle(element).color), luminance(background(element))];
    return (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05);
  });
  return Math.min(...contrasts);
}

for (const name of PAGES) {
  const file = `${name}.html`;

  test(`${name}: hostile text stays text`, () =>
    // Without the page's own policy, so that the escaping alone is what holds.
    visit(file, { bypassCSP: true }, async (page) => {
      await openEverything(page);
      assert.equal(await page.locator(".injected, img, [onerror], a:not([href^='#'])").count(), 0);
      assert.equal(await page.locator("script").count(), 1);
      const text = await page.innerText("main");
      assert.ok(text.includes("<script>alert(2)</script>{{7*7}}\\u{202e}\\u{1b}[2J"));
    }));

  test(`${name}: every link leads to one place`, () =>
    visit(file, {}, async (page) => {
      const ids = await page.$$eval("[id]", (all) => all.map((element) => `#${element.id}`));
      const links = await page.$$eval("a", (all) => all.map((link) => link.hash));
      assert.equal(new Set(ids).size, ids.length);
      assert.deepEqual(links.filter((link) => !ids.includes(link)), []);
    }));

  for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
    test(`${name}: legible in ${colorScheme}, and the button switches it for good`, () =>
      visit(file, { colorScheme }, async (page) => {
        assert.ok((await page.evaluate(lowestContrast)) >= 4.5);
        await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`), fullPage: true });
        const colour = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
        const before = await colour();
        await page.click("#theme");
        assert.notEqual(await colour(), before);
        await page.reload();
        assert.notEqual(await colour(), before);
      }));
  }

  test(`${name}: nothing sticks out, even on a phone`, async () => {
    for (const width of [390, 1280]) {
      await visit(file, { viewport: { width, height: 800 } }, async (page) => {
        await openEverything(page);
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
      });
    }
  });

  test(`${name}: the keyboard leads from the heat map into a rule`, () =>
    visit(file, {}, async (page) => {
      for (let stops = 0; stops < 100 && !(await page.locator(".heat a:focus").count()); stops++) {
        await page.keyboard.press("Tab");
      }
      await page.keyboard.press("ArrowRight");
      const hash = await page.locator(".heat a").nth(1).getAttribute("href");
      await page.keyboard.press("Enter");
      await page.locator(`[id="${hash?.slice(1)}"][open] > summary:focus`).waitFor();
    }));

  test(`${name}: a sign, not only a colour, tells the statuses apart`, () =>
    visit(file, { javaScriptEnabled: false }, async (page) => {
      const signs = await page.locator(".legend .sign").allInnerTexts();
      assert.equal(new Set(signs).size, signs.length);
      for (const sign of await page.locator(".heat a").allInnerTexts()) assert.ok(signs.includes(sign));
    }));
}

test("run: a click leads from a rule to a case, its bytes and the subject's stderr", () =>
  visit("run.html", {}, async (page) => {
    await page.click('.heat a[href="#jjson-JJSON-INT"]');
    await page.click('#jjson-JJSON-INT a:text-is("jjson/integer/fills-field")');
    const shown = await page.innerText("#case-jjson_integer_fills-field[open] .inside");
    assert.match(shown, /#v:i:3\\n/);
    assert.match(shown, /log <\/title>/);
  }));

test("run: the largest diagnosis comes first, open and on the first screen", () =>
  visit("two-faults.html", {}, async (page) => {
    const sizes = (await page.locator("#causes [data-status] > summary small").allTextContents()).map((it) => parseInt(it));
    assert.deepEqual(sizes, sizes.toSorted((a, b) => b - a));
    assert.ok(sizes.length > 1 && sizes[0] > 1);
    const input = await page.locator("#causes details[open] .listing").first().boundingBox();
    assert.ok(input && input.y < 900);
  }));

test("run: skips are counted by cause, with advice", () =>
  visit("strings.html", {}, async (page) => {
    assert.match(await page.innerText("#skips"), /Add the op encode to win back \d+ cases/);
  }));

test("run: the address brings someone else to the same view", () =>
  visit("run.html", {}, async (page) => {
    const view = () => page.locator("summary:visible, .inside:visible").allInnerTexts();
    await page.fill("#search", "integer");
    await page.check("#statuses [value=fail]");
    for (const place of [0, 2]) await page.locator("#cases [data-status]:visible > summary").nth(place).click();
    const [address, seen] = [page.url(), await view()];
    assert.match(address, /q=integer.*#case-jjson_integer_/);
    const other = await page.context().newPage();
    await other.goto(address);
    assert.deepEqual(await other.locator("summary:visible, .inside:visible").allInnerTexts(), seen);
    assert.equal(await other.inputValue("#search"), "integer");
  }));

test("run: on a phone hex stays aligned, no box is empty, and a command can be copied", () =>
  visit("words.html", { viewport: { width: 390, height: 800 }, permissions: ["clipboard-read", "clipboard-write"] }, async (page) => {
    const [lines, shownLines] = await page.locator("#causes .listing pre").first().evaluate((pre) => {
      const range = document.createRange();
      range.selectNodeContents(pre);
      return [pre.innerHTML.trim().split("\n").length, new Set([...range.getClientRects()].map((it) => it.top)).size];
    });
    assert.equal(shownLines, lines);
    assert.equal(await page.locator("pre:empty").count(), 0);
    await page.locator("#causes .command button").first().click();
    await page.getByText("Copied").waitFor();
    assert.match(await page.evaluate(() => navigator.clipboard.readText()), /^wireproof run tdbin --case /);
  }));

test("run: a trailing space is drawn, and needs no glyph", () =>
  visit("strings.html", {}, async (page) => {
    await openEverything(page);
    assert.ok(!(await page.innerText("main")).includes("␠"));
    assert.ok(((await page.locator("pre .space").first().boundingBox())?.width ?? 0) > 4);
  }));

test("trace: Back returns to the same place in the text", () =>
  visit("trace.html", { viewport: { width: 1280, height: 400 } }, async (page) => {
    const link = page.locator('.passage a[href="#ket-KET-SPOUT"]');
    await link.scrollIntoViewIfNeeded();
    const before = await link.boundingBox();
    await link.click();
    await page.locator("#ket-KET-SPOUT[open]").waitFor();
    await page.goBack();
    await page.locator("#ket-KET-SPOUT:not([open])").waitFor();
    assert.deepEqual(await link.boundingBox(), before);
  }));

test("trace: filters find the MUST rules with no test", () =>
  visit("trace.html", {}, async (page) => {
    const shown = () => page.locator("#rules summary.row .id:visible").allInnerTexts();
    await page.check("[name=missing][value=test]");
    assert.ok((await shown()).includes("KET-SPOUT"));
    await page.check("[name=level][value=must]");
    assert.deepEqual(await shown(), ["§1.1"]);
  }));

test("trace: a click leads from a rule to its source line and its case", () =>
  visit("trace.html", {}, async (page) => {
    await page.click('.heat a[aria-label="KET-LID-SHUT: covered"]');
    assert.match(await page.locator("#ket-KET-LID-SHUT mark").first().innerText(), /^shut\(lid\)/);
    await page.click("#ket-KET-LID-SHUT .source summary:has-text('kettle/shut')");
    assert.match(await page.innerText("#ket-KET-LID-SHUT"), /c0ffee/);
  }));

test("trace: the text is coloured by coverage", () =>
  visit("trace.html", {}, async (page) => {
    assert.match(await page.innerText(".passage.good"), /A lid MUST be shut/);
    assert.match(await page.innerText(".passage.bad"), /A vent SHOULD be open/);
  }));

test("trace: search and filters hide rules, and a link to a hidden one lifts them", () =>
  visit("trace.html", {}, async (page) => {
    const shown = () => page.locator("#rules summary.row .id:visible").allInnerTexts();
    await page.keyboard.type("/WHISTLE");
    assert.deepEqual(await shown(), ["KET-SPOUT"]);
    await page.fill("#search", "");
    await page.check("#statuses [value=failing]");
    assert.deepEqual(await shown(), ["KET-LID-VENT"]);
    await page.click('.heat a[href="#ket-KET-PLUG"]');
    await page.locator("#ket-KET-PLUG .inside").waitFor();
  }));

test("compare: an open point shows each implementation's answer", () =>
  visit("compare.html", {}, async (page) => {
    const answers = await page.locator("#choices summary:has-text('jjson-year-zero') .column").allInnerTexts();
    assert.equal(new Set(answers).size, 3);
  }));

for (const file of ["run.svg", "trace.svg", "compare.svg"]) {
  test(`${file} is well-formed and inert`, () =>
    visit(file, {}, async (page) => {
      assert.equal(await page.locator("parsererror, script, img, .injected").count(), 0);
      assert.ok((await page.locator("text").count()) >= 2);
    }));
}
