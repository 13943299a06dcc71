// #ID leads to its test in any letter case, with punctuation after it, and from the front page or
// the page of any suite.
(() => {
  const page = document.querySelector(".acts");
  if (!page) return;
  const unknown = page.querySelector(".unknown-id");
  const links = [...page.querySelectorAll(".tests .id a, .test h2 a")];

  function reveal(target) {
    const fold = target.closest("details:not([open])");
    if (!fold) return;
    fold.open = true;
    target.scrollIntoView();
  }

  function follow() {
    const id = new URLSearchParams(`id=${location.hash.slice(1)}`).get("id");
    const bare = id.replace(/[^\p{L}\p{N}]+$/u, "");
    const testId = bare.replace(/:\d+$/, ""); // without the number of a run
    const isAlike = (text) => [id, testId].some((each) => text.toLowerCase() === each.toLowerCase());
    if (unknown) unknown.hidden = true;
    if (!id) return;
    if (document.getElementById(id)) return reveal(document.getElementById(id));
    if (document.getElementById(bare)) return location.replace(`#${bare}`);
    if (!("frontPage" in page.dataset)) return;
    const link =
      links.find(({ hash }) => hash === location.hash) ??
      links.find(({ hash, text }) => isAlike(hash.slice(1)) || isAlike(text));
    if (link) return location.replace(link.href);
    if (!unknown) return location.replace(page.dataset.frontPage + location.hash);
    unknown.querySelector("code").textContent = testId || id;
    unknown.hidden = false;
  }

  addEventListener("hashchange", follow);
  follow();
})();
