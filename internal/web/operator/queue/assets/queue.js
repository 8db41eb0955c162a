// @ts-check
// Keyboard shortcuts and "select all" for the review queue, which also works without them.

const INDEX_STORAGE_KEY = "queue-index:" + location.search;
const SUBMIT_TIME_STORAGE_KEY = "queue-submit-time";
const DOUBLE_CLICK_INTERVAL_MS = 500;

const entries = [...document.querySelectorAll("article.queue-entry")].filter((entry) => entry instanceof HTMLElement);
const selectAll = document.getElementById("select-all");
let currentIndex = 0;

/**
 * Marks the entry to which the shortcuts apply.
 * @param {number} index
 */
function setCurrentEntry(index) {
  currentIndex = Math.max(0, Math.min(index, entries.length - 1));
  entries.forEach((entry, entryIndex) => entry.classList.toggle("current", entryIndex === currentIndex));
}

/** @param {number} index */
function focusEntry(index) {
  setCurrentEntry(index);
  entries[currentIndex]?.focus({ preventScroll: true });
  entries[currentIndex]?.scrollIntoView({ block: "nearest" });
}

/**
 * @param {ParentNode | undefined} parent
 * @param {string} selector
 * @returns {HTMLElement | undefined}
 */
function findElement(parent, selector) {
  const element = parent?.querySelector(selector);
  return element instanceof HTMLElement ? element : undefined;
}

/** @param {KeyboardEvent} event */
function handleShortcut(event) {
  const isTyping = event.target instanceof Element && event.target.matches("input:not([type=checkbox]), select, textarea");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) {
    return;
  }

  const entry = entries[currentIndex];

  if (event.key === "j" || event.key === "k") {
    focusEntry(currentIndex + (event.key === "j" ? 1 : -1));
  } else if (event.repeat) {
    // A key that is held down must not decide one entry after another.
  } else if (event.key === "e") {
    event.preventDefault();
    findElement(entry, "[data-value-field]")?.focus();
  } else if (event.key === "u") {
    findElement(document, ".recent-change button")?.click();
  } else {
    findElement(entry, `[aria-keyshortcuts="${CSS.escape(event.key)}"]`)?.click();
  }
}

/**
 * Ignores the second click of a double click. The next page may have loaded in between, with another entry's button under the pointer.
 * @param {MouseEvent} event
 */
function preventDoubleClick(event) {
  const elapsedMs = Math.abs(Date.now() - Number(sessionStorage.getItem(SUBMIT_TIME_STORAGE_KEY)));
  const isPointerClick = event.detail > 0;
  const isOnButton = event.target instanceof Element && event.target.closest("button") !== null;

  if (isPointerClick && isOnButton && elapsedMs < DOUBLE_CLICK_INTERVAL_MS) {
    event.preventDefault();
  }
}

entries.forEach((entry, index) => {
  entry.addEventListener("focusin", () => setCurrentEntry(index));
  // The next page shows the following entry at this index.
  entry.addEventListener("submit", () => sessionStorage.setItem(INDEX_STORAGE_KEY, String(index)));
});

if (selectAll instanceof HTMLInputElement) {
  selectAll.closest("label")?.removeAttribute("hidden");
  selectAll.addEventListener("change", () => {
    for (const checkbox of document.querySelectorAll("input[form=selection]")) {
      /** @type {HTMLInputElement} */ (checkbox).checked = selectAll.checked;
    }
  });
}

const storedIndex = Number(sessionStorage.getItem(INDEX_STORAGE_KEY));
sessionStorage.removeItem(INDEX_STORAGE_KEY);

if (storedIndex > 0) {
  focusEntry(storedIndex);
} else {
  setCurrentEntry(0);
}

document.querySelector(".queue-keys")?.removeAttribute("hidden");
document.addEventListener("keydown", handleShortcut);
document.addEventListener("submit", () => sessionStorage.setItem(SUBMIT_TIME_STORAGE_KEY, String(Date.now())));
document.querySelector(".queue")?.addEventListener("click", (event) => event instanceof MouseEvent && preventDoubleClick(event));
