// Starts `acts-tool lsp`. Every feature is the server's.
const fs = require("node:fs");
const path = require("node:path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const FILES = ["**/*.acts.{yaml,yml,json}", "**/sut-behaviors.{yaml,yml,json}"];

let client;
let log;

function program(folder) {
  const named = vscode.workspace.getConfiguration("acts-tool").get("path");
  if (named) return folder && /[\\/]/.test(named) ? path.resolve(folder, named) : named;
  const inVenv = [".venv/bin/acts-tool", ".venv/Scripts/acts-tool.exe"];
  const found = folder && inVenv.map((name) => path.join(folder, name)).find(fs.existsSync);
  return found || "acts-tool";
}

async function start() {
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
  const command = program(folder);
  client = new LanguageClient(
    "acts-tool",
    "ACTS",
    { command, args: ["lsp"], options: { cwd: folder } },
    { documentSelector: FILES.map((pattern) => ({ scheme: "file", pattern })), outputChannel: log },
  );
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(`Cannot start ${command}. Install acts-tool, or set acts-tool.path.`);
  }
}

async function stop() {
  if (client?.isRunning()) await client.stop();
}

async function restart() {
  await stop();
  await start();
}

// Most projects with YAML have no ACTS file, and get no server.
async function startIfNeeded(document) {
  const isOurs = FILES.some((pattern) => vscode.languages.match({ pattern }, document));
  if (isOurs && !client) await start();
}

async function activate(context) {
  log = vscode.window.createOutputChannel("ACTS");
  context.subscriptions.push(
    log,
    vscode.commands.registerCommand("acts-tool.restart", restart),
    vscode.workspace.onDidOpenTextDocument(startIfNeeded),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (client && change.affectsConfiguration("acts-tool.path")) restart();
    }),
  );
  await Promise.all(vscode.workspace.textDocuments.map(startIfNeeded));
}

module.exports = { activate, deactivate: stop };
