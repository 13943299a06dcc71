// A test's folded parts: the choice of binding, the copy button, and colour for JSON and YAML.
(() => {
  const TOKENS = {
    message: /(?<key>"(?:[^"\\\n]|\\.)*"(?=:))|(?<text>"(?:[^"\\\n]|\\.)*")|^[\w-]+(?=: )/gm,
    yaml: /(?<note>(?<!\S)#.*)|(?<text>"(?:[^"\\\n]|\\.)*")|(?<key>(?<![^\s{])[\w@$-]+(?=:(?:\s|$)))/gm,
  };
  let preferred;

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

  function choose(fold) {
    const buttons = [...fold.querySelectorAll(".choices button")];
    const chosen = buttons.find((button) => button.value === preferred) ?? buttons[0];
    for (const button of buttons) button.setAttribute("aria-pressed", button === chosen);
    for (const panel of fold.querySelectorAll("[data-binding]")) {
      panel.hidden = panel.dataset.binding !== chosen.value;
    }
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
    const fold = target.closest?.(".acts .fold");
    if (!fold) return;
    if (target.matches(".command button")) return copy(target);
    if (target.matches(".choices button")) preferred = target.value;
    else if (!target.closest("summary")) return;
    fold.querySelectorAll("pre").forEach(colour);
    choose(fold);
  });
})();
