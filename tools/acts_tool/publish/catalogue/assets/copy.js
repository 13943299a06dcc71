// The theme's copy button takes a whole block. Of a terminal session, only the commands are wanted.
for (const block of document.querySelectorAll(".highlight code:has(.gp)")) {
  const commands = block.cloneNode(true);
  commands.querySelectorAll(".gp, .go").forEach((promptOrOutput) => promptOrOutput.remove());
  block.dataset.copy = commands.textContent.replace(/\n+/g, "\n");
}
