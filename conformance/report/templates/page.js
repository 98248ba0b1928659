// Filters, links that open what they point at, and keys. Without this script the page still shows everything.

/**
 * @param {string} selector
 * @param {ParentNode} [within]
 */
const all = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

const search = /** @type {HTMLInputElement} */ (all("#search")[0]);
const boxes = /** @type {HTMLInputElement[]} */ (all("#statuses input"));
const items = all("[data-status]").map((element) => ({ element, text: (element.textContent ?? "").toLowerCase() }));

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const statuses = boxes.filter((box) => box.checked).map((box) => box.value);
  const filtering = words.length > 0 || statuses.length > 0;
  for (const { element, text } of items) {
    const hasStatus = statuses.length === 0 || statuses.includes(element.dataset.status ?? "");
    element.hidden = !(hasStatus && words.every((word) => text.includes(word)));
  }
  for (const group of all("[data-group]")) {
    group.hidden = filtering && !group.querySelector("[data-status]:not([hidden])");
    if (group instanceof HTMLDetailsElement) group.open = filtering;
  }
  const shown = items.filter(({ element }) => !element.hidden).length;
  all("#shown")[0].textContent = filtering ? `${shown} of ${items.length}` : "";
}

/** @param {string} hash */
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  if (target.closest("[hidden]")) {
    search.value = "";
    for (const box of boxes) box.checked = false;
    filter();
  }
  for (let node = target.closest("details"); node; node = node.parentElement?.closest("details") ?? null) {
    node.open = true;
  }
  target.scrollIntoView();
  // The browser moves the focus for a link after the click is handled.
  if (target instanceof HTMLDetailsElement) setTimeout(() => all("summary", target)[0].focus({ preventScroll: true }));
}

/**
 * Makes a heat map one stop for Tab, and lets the arrow keys move inside it.
 * @param {HTMLElement} map
 */
function steer(map) {
  const cells = all("a", map);
  const strips = all(".strip", map).map((strip) => all("a", strip));
  cells.forEach((cell, index) => (cell.tabIndex = index === 0 ? 0 : -1));
  map.addEventListener("keydown", (event) => {
    const cell = /** @type {HTMLElement} */ (event.target);
    const row = strips.findIndex((strip) => strip.includes(cell));
    /** @param {HTMLElement[] | undefined} strip */
    const sameColumn = (strip) => strip?.[Math.min(strips[row].indexOf(cell), strip.length - 1)];
    if (row < 0 || event.altKey || event.metaKey) return;
    const next = {
      ArrowLeft: cells[cells.indexOf(cell) - 1],
      ArrowRight: cells[cells.indexOf(cell) + 1],
      ArrowUp: sameColumn(strips[row - 1]),
      ArrowDown: sameColumn(strips[row + 1]),
    }[event.key];
    if (!next) return;
    event.preventDefault();
    cell.tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
  });
}

function switchTheme() {
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
}

for (const control of all("search, #theme")) control.hidden = false;
all("search")[0].addEventListener("input", filter);
all("#theme")[0].addEventListener("click", switchTheme);
all(".heat").forEach(steer);
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("click", (event) => {
  // A link to where the page already is causes no hashchange.
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  if (link?.hash === location.hash) reveal(link.hash);
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});
reveal(location.hash);
