// Keys, live updates and local times. Every page works without this, and it holds no words:
// whatever it shows is already on the page, in the reader's language.

const POLL_MS = 4000;
const FOLLOW_MS = 1000;
const UNSEEN_POLL_MS = 30000;
const MAX_ROWS = 200;
const KEPT_INBOX = "interlock-inbox";

/**
 * @param {string} selector
 * @param {ParentNode} [within]
 * @returns {HTMLElement[]}
 */
function all(selector, within = document) {
  return [...within.querySelectorAll(selector)].filter((found) => found instanceof HTMLElement);
}

/**
 * @param {string} id
 * @param {boolean} isShown
 */
function reveal(id, isShown) {
  document.getElementById(id)?.toggleAttribute("hidden", !isShown);
}

const { here = "/", watch, stamp } = all("main")[0]?.dataset ?? {};
const list = document.getElementById("cards");

// Live updates

/** The latest page that the server gave. @type {Document | undefined} */
let latest;
/** Counts requests, so that a slow reply cannot undo a later one. */
let requests = 0;

/**
 * @param {string} address
 * @param {RequestInit} [options]
 * @returns {Promise<{ page: Document, isOk: boolean } | undefined>}
 */
async function load(address, options) {
  try {
    const response = await fetch(address, { ...options, signal: AbortSignal.timeout(15000) });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const isSignedOut = new URL(response.url).pathname === "/sign-in";
    reveal("signed-out", isSignedOut);
    reveal("offline", response.status >= 500);
    return isSignedOut ? undefined : { page, isOk: response.ok };
  } catch {
    reveal("offline", true);
    return undefined;
  }
}

async function refresh() {
  const request = ++requests;
  const reply = await load(here);
  if (!reply?.isOk || request !== requests) return;
  latest = reply.page;
  for (const old of all("[data-live]")) {
    const fresh = latest.querySelector(`[data-live="${old.dataset.live}"]`);
    if (fresh) update(old, fresh);
  }
  if (watch === "rows") {
    // Nobody's hand is on a page that is out of sight.
    (document.hidden ? tidyRows : mergeRows)();
  } else if (all("main", latest)[0]?.dataset.stamp !== stamp) {
    if (watch === "follow" && !document.querySelector("main details[open]")) location.replace(here);
    else reveal("changed", true);
  }
}

/**
 * Changes what is in an element, and keeps the focus on the control that is in the same place.
 * @param {HTMLElement} old
 * @param {Element} fresh
 */
function update(old, fresh) {
  if (old.innerHTML === fresh.innerHTML) return;
  const place = all("a, button", old).findIndex((control) => control === document.activeElement);
  old.replaceChildren(...fresh.cloneNode(true).childNodes);
  const controls = all("a, button", old);
  if (place >= 0) (controls[place] ?? controls[0])?.focus({ preventScroll: true });
}

/** No row moves: one that has gone stays, greyed, and new ones come last. */
function mergeRows() {
  if (!list || !latest) return;
  const freshRows = all("#cards > .row", latest);
  for (const row of all(".row", list)) {
    const fresh = latest.getElementById(row.id);
    if (fresh) {
      update(row, fresh);
      delete row.dataset.gone;
    } else {
      if (row.contains(document.activeElement)) all(".main", row)[0]?.focus({ preventScroll: true });
      row.dataset.gone = list.dataset.gone;
    }
  }
  for (const fresh of freshRows) {
    if (document.getElementById(fresh.id) || list.children.length >= MAX_ROWS) continue;
    const row = document.importNode(fresh, true);
    row.dataset.new = list.dataset.new;
    list.append(row);
  }
  const order = (/** @type {HTMLElement[]} */ rows) => rows.map((row) => row.id).join();
  reveal("tidy", order(all(".row", list)) !== order(freshRows));
}

/** Shows the rows as the server has them. The focus stays with its card, if that is still there. */
function tidyRows() {
  if (!list || !latest) return;
  const focused = document.activeElement?.closest(".row")?.id;
  list.replaceChildren(...all("#cards > .row", latest).map((row) => document.importNode(row, true)));
  if (focused) all(`#${focused} .main`)[0]?.focus();
  reveal("tidy", false);
}

async function keepWatching() {
  for (;;) {
    await new Promise((resolve) => {
      const usual = watch === "follow" ? FOLLOW_MS : POLL_MS;
      setTimeout(resolve, document.hidden ? UNSEEN_POLL_MS : usual);
      document.onvisibilitychange = resolve;
    });
    await refresh();
  }
}

// Forms

/**
 * A claim from the inbox loads no new page, which would put the rows in a new order.
 * @param {HTMLFormElement} form
 */
async function postInPlace(form) {
  const body = new URLSearchParams();
  for (const [name, value] of new FormData(form)) body.append(name, String(value));
  const reply = await load(form.action, { method: "POST", body });
  const refusal = reply?.page.querySelector("[role=alert] p")?.textContent ?? "";
  document.getElementById("refusal")?.replaceChildren(refusal);
  reveal("refusal", refusal !== "");
  form.removeAttribute("aria-busy");
  await refresh();
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.method !== "post") return;
  // A second press would be told that it had lost a race with the first.
  if (form.hasAttribute("aria-busy")) return event.preventDefault();
  form.setAttribute("aria-busy", "true");
  if (list?.contains(form)) {
    event.preventDefault();
    void postInPlace(form);
  }
});

addEventListener("pageshow", () => {
  for (const form of all("form[aria-busy]")) form.removeAttribute("aria-busy");
});

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element)) return;
  if (!target.closest(".account")) document.querySelector(".account")?.removeAttribute("open");
  const button = target.closest("button");
  if (button?.id === "tidy") tidyRows();
  if (button?.dataset.opens) showHelp();
  // One form may need a field for one of its buttons only, as a rejection needs its reason.
  for (const other of button?.form ? all("[data-needs]", button.form) : []) {
    const field = button?.form?.querySelector(`[name="${other.dataset.needs}"]`);
    field?.toggleAttribute("required", other === button);
  }
});

// Keys

function showHelp() {
  document.querySelector("dialog")?.showModal();
}

/** @param {1 | -1} step */
function moveFocus(step) {
  const rows = all(".row");
  const at = rows.findIndex((row) => row.contains(document.activeElement));
  const ahead = step === 1 ? rows.slice(at + 1) : rows.slice(0, Math.max(at, 0)).reverse();
  const row = ahead.find((candidate) => !candidate.dataset.gone);
  if (row) all(".main", row)[0]?.focus();
}

/**
 * A key that a row has acts on the focused row, and on no other.
 * @param {string} key
 */
function controlFor(key) {
  const focusedRow = document.activeElement?.closest(".row");
  return all("[data-key]").find((control) => {
    const row = control.closest(".row");
    return control.dataset.key === key && control.checkVisibility() && (!row || row === focusedRow);
  });
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target instanceof HTMLElement && target.closest("input, textarea, select, dialog")) {
    if (key === "Escape" && !target.closest("dialog")) target.blur();
    return;
  }
  const control = event.repeat ? undefined : controlFor(key);
  if (key === "j" || key === "k") moveFocus(key === "j" ? 1 : -1);
  else if (key === "?") showHelp();
  else if (control instanceof HTMLInputElement) control.focus();
  else if (control) control.click();
  else return;
  event.preventDefault();
});

// On loading

const localTime = new Intl.DateTimeFormat(document.documentElement.lang, { dateStyle: "medium", timeStyle: "long" });
for (const time of all("time[data-local]")) {
  time.title = time.textContent ?? "";
  time.textContent = localTime.format(new Date(time.getAttribute("datetime") ?? ""));
}

for (const button of all("[data-opens]")) button.hidden = false;
all("[aria-invalid]")[0]?.focus({ preventScroll: true });

// The way back to the inbox keeps its filters.
if (list) sessionStorage.setItem(KEPT_INBOX, here);
else for (const link of all("a[data-inbox]")) link.setAttribute("href", sessionStorage.getItem(KEPT_INBOX) ?? "/");

if (watch) void keepWatching();
