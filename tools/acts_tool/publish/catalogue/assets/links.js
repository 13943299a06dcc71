// #ID leads to its test in any letter case, and from the front page or the page of any suite.
(() => {
  const page = document.querySelector(".acts[data-front-page]");
  if (!page) return;
  const unknown = page.querySelector(".unknown-id");
  const links = [...page.querySelectorAll(".tests .id a, .test h2 a")];

  function follow() {
    const id = new URLSearchParams(`id=${location.hash.slice(1)}`).get("id");
    const isAlike = (text) => text.toLowerCase() === id.toLowerCase();
    if (unknown) unknown.hidden = true;
    if (!id || document.getElementById(id)) return;
    const link =
      links.find(({ hash }) => hash === location.hash) ??
      links.find(({ hash, text }) => isAlike(hash.slice(1)) || isAlike(text));
    if (link) return location.replace(link.href);
    if (!unknown) return location.replace(page.dataset.frontPage + location.hash);
    unknown.querySelector("code").textContent = id;
    unknown.hidden = false;
  }

  addEventListener("hashchange", follow);
  follow();
})();
