// The front page's filters. They mirror language/filters.py, and live in the URL.
(() => {
  const form = document.querySelector(".acts .filters");
  if (!form) return;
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

  function suits(test, { name, value }) {
    if (name === "text") {
      return value.toLowerCase().split(/\s+/).every((word) => test.text.includes(word));
    }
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

  function restore() {
    const query = new URLSearchParams(location.search);
    for (const field of fields) {
      const value = query.get(field.name) ?? "";
      // A value that no test has must show no tests, rather than all of them.
      if (field.options && ![...field.options].some((option) => option.value === value)) {
        field.add(new Option(value, value));
      }
      field.value = value;
    }
    apply();
  }

  // #ID here leads to the test, whichever suite it is in.
  function forward() {
    const test = tests.find(({ row }) => `#${row.dataset.anchor}` === location.hash);
    if (test) location.replace(test.row.querySelector("a").href);
  }

  form.addEventListener("input", changed);
  form.addEventListener("reset", () => setTimeout(changed));
  form.addEventListener("submit", (event) => event.preventDefault());
  addEventListener("popstate", restore);
  addEventListener("hashchange", forward);
  restore();
  forward();
})();
