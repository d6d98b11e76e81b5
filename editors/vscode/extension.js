const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

function start() {
  const settings = vscode.workspace.getConfiguration("hclrun");
  const documentSelector = [
    { language: "prov", scheme: "file" },
    { language: "prov", scheme: "untitled" },
    { pattern: "**/*.tftpl", scheme: "file" },
  ];
  if (settings.get("terraformFiles")) documentSelector.push({ pattern: "**/*.{tf,tfvars,tftest.hcl}", scheme: "file" });

  const server = { command: settings.get("path"), args: ["lsp"] };
  client = new LanguageClient("hclrun", server, { documentSelector });
  return client.start().catch(() => {
    vscode.window.showErrorMessage(`Cannot run "${server.command} lsp". Install hclrun, or set hclrun.path.`);
  });
}

async function stop() {
  if (client?.isRunning()) await client.stop();
}

exports.activate = (context) => {
  const listener = vscode.workspace.onDidChangeConfiguration(async (event) => {
    if (!event.affectsConfiguration("hclrun")) return;
    await stop();
    await start();
  });
  context.subscriptions.push(listener);
  return start();
};

exports.deactivate = stop;
