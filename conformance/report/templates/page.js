// Filters, an address that follows the view, copy buttons and keys. Without this script the page still shows everything.

/**
 * @param {string} selector
 * @param {ParentNode} [within]
 */
const all = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

const search = /** @type {HTMLInputElement} */ (all("#search")[0]);
const boxes = /** @type {HTMLInputElement[]} */ (all("search [type=checkbox]"));
const facets = [...new Set(boxes.map((box) => box.name))];
const folds = /** @type {HTMLDetailsElement[]} */ (all("details"));
const links = all("a");
const items = all("[data-status]").map((element) => ({ element, text: (element.textContent ?? "").toLowerCase() }));
/** The folds with an ID that the reader has opened, the latest last. */
let opened = /** @type {string[]} */ ([]);

/** @param {string} facet */
const chosen = (facet) => boxes.filter((box) => box.name === facet && box.checked).map((box) => box.value);

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const choices = facets.map((facet) => ({ facet, values: chosen(facet) })).filter(({ values }) => values.length > 0);
  const filtering = words.length > 0 || choices.length > 0;
  for (const { element, text } of items) {
    const fits = choices.every(({ facet, values }) => element.dataset[facet]?.split(" ").some((it) => values.includes(it)));
    element.hidden = !(fits && words.every((word) => text.includes(word)));
  }
  for (const group of all("[data-group]")) {
    group.hidden = filtering && !group.querySelector("[data-status]:not([hidden])");
    if (group instanceof HTMLDetailsElement) group.open = filtering;
  }
  const shown = items.filter(({ element }) => !element.hidden).length;
  all("#shown")[0].textContent = filtering ? `${shown} of ${items.length}` : "";
}

/**
 * Puts the view in the address, for whoever is sent it, and the exact place in the history, for Back.
 * @param {string} [hash]
 * @param {number} [link] The link that is being followed.
 */
function remember(hash = location.hash, link = history.state?.link) {
  const MOST_OPENED = 20;
  const url = new URL(location.href);
  url.hash = hash;
  const others = opened.filter((id) => `#${id}` !== hash).slice(-MOST_OPENED);
  const view = { q: search.value, open: others.join(" "), ...Object.fromEntries(facets.map((it) => [it, chosen(it).join(" ")])) };
  for (const [name, value] of Object.entries(view)) {
    if (value) url.searchParams.set(name, value);
    else if (url.searchParams.has(name)) url.searchParams.delete(name);
  }
  const open = folds.flatMap((fold, index) => (fold.open ? [index] : []));
  history.replaceState({ open, top: scrollY, link }, "", url);
}

function restore() {
  const view = new URLSearchParams(location.search);
  /** @param {string} name */
  const values = (name) => (view.get(name) ?? "").split(" ").filter(Boolean);
  search.value = view.get("q") ?? "";
  for (const box of boxes) box.checked = values(box.name).includes(box.value);
  filter();
  opened = [];
  for (const id of values("open")) unfold(document.getElementById(id));
  const place = history.state;
  if (!place) return reveal(location.hash);
  unfold(document.getElementById(location.hash.slice(1)));
  const open = new Set(place.open);
  folds.forEach((fold, index) => (fold.open = open.has(index)));
  links[place.link]?.focus({ preventScroll: true });
  scrollTo(0, place.top);
}

/** @param {HTMLElement | null} target */
function unfold(target) {
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement?.closest("details")) fold.open = true;
  if (target instanceof HTMLDetailsElement) opened = [...opened.filter((id) => id !== target.id), target.id];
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
  unfold(target);
  target.scrollIntoView();
  const stop = target instanceof HTMLDetailsElement ? all("summary", target)[0] : target;
  if (stop === target) stop.tabIndex = -1;
  stop.focus({ preventScroll: true });
  remember();
}

/** @param {MouseEvent} event */
function follow(event) {
  const target = event.target instanceof Element ? event.target.closest("a, summary") : null;
  const fold = target?.parentElement;
  if (target instanceof HTMLAnchorElement && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    remember(location.hash, links.indexOf(target));
    history.pushState(null, "", target.hash);
    reveal(target.hash);
  } else if (target && fold instanceof HTMLDetailsElement && fold.id) {
    event.preventDefault();
    fold.open = !fold.open;
    opened = [...opened.filter((id) => id !== fold.id), ...(fold.open ? [fold.id] : [])];
    remember(fold.open ? `#${fold.id}` : "");
  }
}

/** @param {HTMLElement} listing */
function addCopyButton(listing) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" });
  const [text] = all("pre", listing);
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text.textContent ?? "");
      button.textContent = "Copied";
    } catch {
      // A page that comes over plain HTTP has no clipboard.
      getSelection()?.selectAllChildren(text);
      button.textContent = "Selected";
    }
  });
  button.addEventListener("blur", () => (button.textContent = "Copy"));
  listing.append(button);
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

/**
 * Takes a theme, or else the one that was last taken.
 * @param {string} [theme]
 */
function useTheme(theme) {
  try {
    if (theme) localStorage.setItem("wireproof-theme", theme);
    theme ??= localStorage.getItem("wireproof-theme") ?? undefined;
  } catch {
    // A sandboxed page has no storage, and forgets.
  }
  document.documentElement.style.colorScheme = theme ?? "";
}

function switchTheme() {
  const theme = document.documentElement.style.colorScheme;
  const dark = theme ? theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  useTheme(dark ? "light" : "dark");
}

useTheme();
for (const control of all("search, #theme")) control.hidden = false;
all("search")[0].addEventListener("input", () => {
  filter();
  opened = opened.filter((id) => !document.getElementById(id)?.closest("[hidden]"));
  // The address must not point at something hidden, since that would lift the filters.
  remember(opened.includes(location.hash.slice(1)) ? location.hash : "");
});
all("#theme")[0].addEventListener("click", switchTheme);
all(".heat").forEach(steer);
all(".listing").forEach(addCopyButton);
history.scrollRestoration = "manual";
addEventListener("popstate", restore);
addEventListener("click", follow);
addEventListener("scrollend", () => remember());
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});
restore();
