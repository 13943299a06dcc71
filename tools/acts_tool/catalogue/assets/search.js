// The theme's search reads "-32009" as "without 32009", and "CORE-GET-501" as any of three words.
// It has no setting for either, so the query is reworded on its way to the search worker.
(() => {
  const QUERY = 2;
  const post = Worker.prototype.postMessage;

  const reworded = (query) =>
    query
      .replace(/(^|[\s"])-(?=\d)/g, "$1")
      .replace(/(^|\s)(\w+(?:-\w+)+)-?(?=\s|$)/g, (_, space, name) => {
        return `${space}+${name.replaceAll("-", " +")}*`;
      });

  Worker.prototype.postMessage = function (message, ...rest) {
    const isQuery = message?.type === QUERY && typeof message.data === "string";
    post.call(this, isQuery ? { ...message, data: reworded(message.data) } : message, ...rest);
  };
})();
