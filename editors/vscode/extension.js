const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

function start(watcher) {
  const settings = vscode.workspace.getConfiguration("hclrun");
  const documentSelector = [
    { language: "prov", scheme: "file" },
    { language: "prov", scheme: "untitled" },
  ];
  if (settings.get("terraformFiles")) documentSelector.push({ pattern: "**/*.{tf,tfvars}", scheme: "file" });

  const server = { command: settings.get("path"), args: ["lsp"] };
  client = new LanguageClient("hclrun", server, { documentSelector, synchronize: { fileEvents: watcher } });
  return client.start().catch(() => {
    vscode.window.showErrorMessage(`Cannot run "${server.command} lsp". Install hclrun, or set hclrun.path.`);
  });
}

async function stop() {
  if (client?.isRunning()) await client.stop();
}

exports.activate = (context) => {
  const watcher = vscode.workspace.createFileSystemWatcher("**/*.{prov,provvars,tf,tfvars,tftpl,tf.json,tfvars.json}");
  const listener = vscode.workspace.onDidChangeConfiguration(async (event) => {
    if (!event.affectsConfiguration("hclrun")) return;
    await stop();
    await start(watcher);
  });
  context.subscriptions.push(watcher, listener);
  return start(watcher);
};

exports.deactivate = stop;
