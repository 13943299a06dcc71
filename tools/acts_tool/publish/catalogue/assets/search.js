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

  Worker.prototype.postMessage = function (message, ...rest) {
    if (message?.type === QUERY && typeof message.data === "string") {
      message = { ...message, data: message.data.split(/\s+/).map(term).join(" ") };
    }
    post.call(this, message, ...rest);
  };
})();
