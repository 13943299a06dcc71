// What matters in a pasted log line or error: tests' ids, JSON-RPC codes, reasons, errors' names.
// An id in lower case comes last, since it is more often that of a task or a request.
// lookup.py has the same patterns.
const ACTS_PASTED = /[{"=:]/;
function actsKeywords(query) {
  const testId = /\b[A-Z][A-Z0-9]*(?:-[A-Z0-9]+)+?-[0-9]{3}\b/g;
  return [
    testId,
    /-32[0-9]{3}\b/g,
    /reason\W+([A-Z_]{2,})/g,
    /\b[A-Z]\w+Error\b/g,
    new RegExp(testId, "gi"),
  ].map((pattern) => [...query.matchAll(pattern)].map((match) => match.at(-1)));
}

// The filters above a table. They mirror language/filters.py and lookup.py, and live in the URL.
(() => {
  const form = document.querySelector(".acts .filters");
  if (!form) return;
  const WORD = /[\p{L}\p{N}_]+(?:[.-][\p{L}\p{N}_]+)*/gu;
  const SECTION_NUMBER = /^[0-9]+(?:\.[0-9]+)+$/;
  const fields = [...form.querySelectorAll("[name]")];
  const groups = [...document.querySelectorAll(".acts :is(.tests, .results) tbody")].map((body) => ({
    body,
    tests: [...body.querySelectorAll("[data-facets]")].map((row) => ({
      row,
      text: row.dataset.text,
      facets: JSON.parse(row.dataset.facets),
    })),
  }));
  const tests = groups.flatMap((group) => group.tests);

  const compare = (a, b) => a.localeCompare(b, "en", { numeric: true });

  const queryOf = (chosen) => new URLSearchParams(chosen.map(({ name, value }) => [name, value]));
  const describe = ({ previousElementSibling: label, selectedOptions, value }) =>
    `${label.textContent}: ${selectedOptions?.[0].label ?? value.slice(0, 60)}`;

  function holds(text, query) {
    const words = query.toLowerCase().match(WORD) ?? query.split(/\s+/);
    return words.every((word) =>
      SECTION_NUMBER.test(word)
        ? new RegExp(`(?<![0-9.])${word.replaceAll(".", "\\.")}(?![0-9])`).test(text)
        : text.includes(word),
    );
  }

  // The rows that have every word of a query, or else the id or the error in it. In pasted text
  // those go first.
  function search(query) {
    const keywords = actsKeywords(query);
    const attempts = ACTS_PASTED.test(query) ? [...keywords, [query]] : [[query], ...keywords];
    for (const queries of attempts) {
      const found = tests.filter((test) => queries.some((each) => holds(test.text, each)));
      if (found.length) return new Set(found);
    }
    return new Set();
  }

  function suits(test, { name, value }, found) {
    if (name === "text") return found.has(test);
    if (name === "version") {
      const [low, high] = test.facets.bounds;
      return compare(low ?? value, value) <= 0 && compare(value, high ?? value) <= 0;
    }
    return test.facets[name].includes(value);
  }

  function apply() {
    const chosen = fields.filter((field) => field.value.trim());
    const found = search(form.elements.text.value);
    for (const test of tests) test.row.hidden = !chosen.every((field) => suits(test, field, found));
    for (const group of groups) {
      group.body.hidden = chosen.length > 0 && group.tests.every((test) => test.row.hidden);
    }
    for (const field of fields) field.classList.toggle("chosen", chosen.includes(field));
    const shown = tests.filter((test) => !test.row.hidden).length;
    const total = `${tests.length} ${form.dataset.noun}${tests.length === 1 ? "" : "s"}`;
    form.querySelector("output").textContent = chosen.length ? `${shown} of ${total}` : total;
    form.querySelector(".tally span").textContent = chosen.map(describe).join(" · ");
    form.querySelector("[type=reset]").hidden = !chosen.length;
    document.querySelector(".acts .empty").hidden = shown > 0;
    const kept = chosen.filter(({ name }) => ["runs", "result", "level"].includes(name));
    for (const link of document.querySelectorAll(".acts .views a")) link.search = queryOf(kept);
    return chosen;
  }

  function changed() {
    const url = new URL(location);
    url.search = queryOf(apply());
    history.replaceState(null, "", url);
  }

  // A value that no test has must show no tests, rather than all of them.
  function optionFor(field, wanted) {
    const options = [...field.options];
    const bare = wanted.toLowerCase().replace(/[.,;:!?)]+$/, ""); // a link may end a sentence
    const isAlike = (text) => [wanted.toLowerCase(), bare].includes(text.toLowerCase());
    return (
      options.find(({ value }) => value === wanted) ??
      options.find(({ value, label }) => isAlike(value) || isAlike(label)) ??
      field.appendChild(new Option(wanted, wanted))
    );
  }

  function restore() {
    const query = new URLSearchParams(location.search);
    const given = new Map([...query].map(([name, value]) => [name.toLowerCase(), value]));
    for (const field of fields) {
      const wanted = given.get(field.name) ?? "";
      field.value = field.options ? optionFor(field, wanted).value : wanted;
    }
    return apply();
  }

  form.addEventListener("input", changed);
  form.addEventListener("reset", () => setTimeout(changed));
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("popstate", restore);
  // On a phone the filters lie below the first screen, so a shared link would look unfiltered.
  const isFresh = performance.getEntriesByType("navigation")[0]?.type === "navigate";
  if (restore().length && !location.hash && isFresh) form.scrollIntoView();
})();
