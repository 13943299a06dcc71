// The front page's filters. They mirror language/filters.py and search.py, and live in the URL.
(() => {
  const form = document.querySelector(".acts .filters");
  if (!form) return;
  const WORD = /[\p{L}\p{N}_]+(?:[.-][\p{L}\p{N}_]+)*/gu;
  const SECTION_NUMBER = /^[0-9]+(?:\.[0-9]+)+$/;
  const fields = [...form.querySelectorAll("[name]")];
  const groups = [...document.querySelectorAll(".acts .tests tbody")].map((body) => ({
    body,
    tests: [...body.querySelectorAll("[data-facets]")].map((row) => ({
      row,
      text: row.dataset.text,
      facets: JSON.parse(row.dataset.facets),
    })),
  }));
  const tests = groups.flatMap((group) => group.tests);

  const compare = (a, b) => a.localeCompare(b, "en", { numeric: true });

  function holds(text, query) {
    const words = query.toLowerCase().match(WORD) ?? query.split(/\s+/);
    return words.every((word) =>
      SECTION_NUMBER.test(word)
        ? new RegExp(`(?<![0-9.])${word.replaceAll(".", "\\.")}(?![0-9])`).test(text)
        : text.includes(word),
    );
  }

  function suits(test, { name, value }) {
    if (name === "text") return holds(test.text, value);
    if (name === "version") {
      const [low, high] = test.facets.bounds;
      return compare(low ?? value, value) <= 0 && compare(value, high ?? value) <= 0;
    }
    return test.facets[name].includes(value);
  }

  function apply() {
    const chosen = fields.filter((field) => field.value.trim());
    for (const { row, ...test } of tests) row.hidden = !chosen.every((field) => suits(test, field));
    for (const group of groups) {
      group.body.hidden = chosen.length > 0 && group.tests.every((test) => test.row.hidden);
    }
    for (const field of fields) field.classList.toggle("chosen", chosen.includes(field));
    const shown = tests.filter((test) => !test.row.hidden).length;
    const total = `${tests.length} ${tests.length === 1 ? "test" : "tests"}`;
    form.querySelector("output").textContent = chosen.length ? `${shown} of ${total}` : total;
    form.querySelector("[type=reset]").hidden = !chosen.length;
    document.querySelector(".acts .empty").hidden = shown > 0;
    return chosen;
  }

  function changed() {
    const url = new URL(location);
    url.search = new URLSearchParams(apply().map((field) => [field.name, field.value]));
    history.replaceState(null, "", url);
  }

  // A value that no test has must show no tests, rather than all of them.
  function optionFor(field, wanted) {
    const options = [...field.options];
    const isAlike = (text) => text.toLowerCase() === wanted.toLowerCase();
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
    apply();
  }

  form.addEventListener("input", changed);
  form.addEventListener("reset", () => setTimeout(changed));
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("popstate", restore);
  restore();
})();
