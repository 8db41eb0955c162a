// @ts-check
// Turns the search field into a combobox with suggestions. The form also works without this script.
(() => {
  const field = /** @type {HTMLInputElement} */ (document.querySelector(".search input"));
  const form = /** @type {HTMLFormElement} */ (field.form);
  const list = Object.assign(document.createElement("ul"), { id: "suggestions", role: "listbox", ariaLabel: field.ariaLabel, hidden: true });
  form.append(list);
  Object.assign(field, { role: "combobox", autocomplete: "off", ariaAutoComplete: "list", ariaExpanded: "false" });
  field.setAttribute("aria-controls", list.id);

  let typedText = "";
  let selectedIndex = -1;
  /** @type {AbortController | undefined} */
  let abortController;

  /** @param {string[]} suggestions */
  function showSuggestions(suggestions) {
    list.replaceChildren(...suggestions.map((text, index) =>
      Object.assign(document.createElement("li"), { id: `suggestion-${index}`, role: "option", textContent: text })));
    list.hidden = suggestions.length === 0;
    field.ariaExpanded = String(!list.hidden);
    field.removeAttribute("aria-activedescendant");
    selectedIndex = -1;
  }

  function closeSuggestions() {
    abortController?.abort();
    showSuggestions([]);
  }

  /**
   * The index runs from -1, which selects the typed text, to the last suggestion, and then wraps around.
   * @param {number} step
   */
  function moveSelection(step) {
    const options = [...list.children];
    const positionCount = options.length + 1;
    selectedIndex = (selectedIndex + 1 + step + positionCount) % positionCount - 1;

    options.forEach((option, index) => option.ariaSelected = String(index === selectedIndex));
    field.value = options[selectedIndex]?.textContent ?? typedText;
    field.setAttribute("aria-activedescendant", options[selectedIndex]?.id ?? "");
  }

  field.addEventListener("input", () => {
    abortController?.abort();
    abortController = new AbortController();
    typedText = field.value;

    fetch("/suggest?q=" + encodeURIComponent(typedText), { signal: abortController.signal })
      .then(response => response.ok ? response.json() : [])
      .then(showSuggestions, () => {});
  });

  field.addEventListener("keydown", event => {
    const action = { ArrowDown: () => moveSelection(1), ArrowUp: () => moveSelection(-1), Escape: closeSuggestions }[event.key];
    if (action && !list.hidden) {
      event.preventDefault();
      action();
    }
  });

  field.addEventListener("blur", closeSuggestions);
  list.addEventListener("mousedown", event => event.preventDefault());

  list.addEventListener("click", event => {
    if (event.target === list) return;

    field.value = /** @type {HTMLElement} */ (event.target).textContent;
    form.submit();
  });
})();
