// The theme's search reads "-32009" and "--fix" as words to leave out, "code:" as a field, and
// "CORE-GET-501" as any of three words. It has no setting for these, so the query is reworded on
// its way to the search worker.
(() => {
  const QUERY = 2;
  const TOKEN = /(?:[\p{L}\p{N}_]|(?<=\d)\.(?=\d))+/gu; // what theme.yml's separator leaves
  const post = Worker.prototype.postMessage;

  // A plain word only ranks the results. Each part of an id, a code or an option is required.
  function term(word) {
    const tokens = word.match(TOKEN) ?? [];
    if (tokens.length < 2 && !/^\W*-|\d\.\d/.test(word)) return tokens.join("");
    const isUnfinished = tokens.length > 1 && /\w$/.test(word);
    return tokens.map((token) => `+${token}`).join(" ") + (isUnfinished ? "*" : "");
  }

  // `actsKeywords` and `ACTS_PASTED` come from filters.js.
  function reworded(query) {
    const [ids, codes, reasons, names, idsInAnyCase] = actsKeywords(query);
    const [error] = [...codes, ...reasons, ...names];
    const [id] = error ? ids : [...ids, ...idsInAnyCase];
    if (id) return id.split("-").map((part) => `+title:${part}`).join(" ");
    const words = query.trim().split(/\s+/);
    const isPasted = words.length > 3 || ACTS_PASTED.test(query);
    return (error && isPasted ? [error] : words).map(term).join(" ");
  }

  Worker.prototype.postMessage = function (message, ...rest) {
    if (message?.type === QUERY && typeof message.data === "string") {
      message = { ...message, data: reworded(message.data) };
    }
    post.call(this, message, ...rest);
  };

  // The theme reads the box only when a key comes up, which pasting with a finger never causes.
  document.addEventListener("input", ({ target }) => {
    if (target.matches(".md-search__input")) target.dispatchEvent(new KeyboardEvent("keyup"));
  });

  // On a narrow screen the theme pins the page while search is open, and then scrolls back to
  // where it was. Unpin it first, so that a result on this same page is scrolled to.
  document.addEventListener("click", ({ target }) => {
    if (!target.closest(".md-search-result__link")) return;
    document.body.removeAttribute("data-md-scrolllock");
    document.body.style.top = "";
    const toggle = document.getElementById("__search");
    if (toggle.checked) toggle.click();
  });
})();
