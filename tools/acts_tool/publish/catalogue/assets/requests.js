// A test's folded parts: the choice of binding, the copy button, and colour for JSON and YAML.
(() => {
  const TOKENS = {
    message: /(?<key>"(?:[^"\\\n]|\\.)*"(?=:))|(?<text>"(?:[^"\\\n]|\\.)*")|^[\w-]+(?=: )/gm,
    yaml: /(?<note>(?<!\S)#.*)|(?<text>"(?:[^"\\\n]|\\.)*")|(?<key>(?<![^\s{])[\w@$-]+(?=:(?:\s|$)))/gm,
  };
  const folds = [...document.querySelectorAll(".acts .wire")];

  // Done on opening, which keeps the pages small.
  function colour(block) {
    const pattern = TOKENS[block.className];
    if (!pattern || block.children.length) return;
    const text = block.textContent;
    const coloured = document.createDocumentFragment();
    let done = 0;
    for (const match of text.matchAll(pattern)) {
      const span = document.createElement("span");
      span.className = match.groups.note ? "note" : match.groups.text ? "text" : "key";
      span.textContent = match[0];
      coloured.append(text.slice(done, match.index), span);
      done = match.index + match[0].length;
    }
    block.replaceChildren(coloured, text.slice(done));
  }

  // One choice holds for every request that has the binding, also on the next page.
  function choose(binding) {
    for (const fold of folds) {
      const buttons = [...fold.querySelectorAll(".choices button")];
      const chosen = buttons.find((button) => button.value === binding) ?? buttons[0];
      for (const button of buttons) button.setAttribute("aria-pressed", button === chosen);
      for (const panel of fold.querySelectorAll("[data-binding]")) {
        panel.hidden = panel.dataset.binding !== chosen.value && "until-found";
      }
    }
  }

  function prefer(binding, pressed) {
    const before = pressed.getBoundingClientRect().top;
    choose(binding);
    scrollBy(0, pressed.getBoundingClientRect().top - before); // folds above may have grown
    __md_set("binding", binding);
  }

  async function copy(button) {
    const command = button.previousElementSibling;
    try {
      await navigator.clipboard.writeText(command.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(command); // there is no clipboard over plain HTTP
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  }

  document.addEventListener("click", ({ target }) => {
    if (target.matches(".acts .command button")) copy(target);
    if (target.matches(".acts .choices button")) prefer(target.value, target);
  });
  // Find-in-page opens folds and hidden panels without a click.
  for (const fold of document.querySelectorAll(".acts .fold")) {
    fold.addEventListener("toggle", () => fold.querySelectorAll("pre").forEach(colour));
    fold.addEventListener("beforematch", ({ target }) => choose(target.dataset.binding));
  }
  choose(__md_get("binding"));
})();
