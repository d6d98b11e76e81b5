const assert = require("node:assert");
const fs = require("node:fs");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const grammar = new textmate.Registry({
  onigLib: oniguruma
    .loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")))
    .then(() => oniguruma),
  loadGrammar: async () => structuredClone(require("./prov.tmLanguage.json")),
}).loadGrammar("source.prov");

// The innermost scope of the character after the ‸, and whether the text ends with nothing open.
async function scan(marked) {
  const tokenizer = await grammar;
  let state = textmate.INITIAL;
  let scope;
  for (const line of marked.split("\n")) {
    const { tokens, ruleStack } = tokenizer.tokenizeLine(line.replace("‸", ""), state);
    if (line.includes("‸")) scope = tokens.find((token) => token.endIndex > line.indexOf("‸")).scopes.at(-1);
    state = ruleStack;
  }
  return { scope, closed: state.depth === 1 };
}

const delimiter = "punctuation.definition.template-expression";
for (const [text, scope] of [
  ['‸resource "task" "a" {\n  count = 1\n}', "storage.type"],
  ['resource "task" "‸a" { b = 1 }', "entity.name.type"],
  ["a {\n  ‸b { c = {} }\n}", "storage.type"],
  ["a {\n  ‸count = 1 # }\n}", "variable.other.property"],
  ["a = [\n  for b in c : b ‸if b\n]", "keyword.control"],
  ["a = b.‸for", "variable.other.member"],
  ["a = b-‸1", "variable.other"],
  ["a = -‸1.5e3", "constant.numeric"],
  ["a = ‸p::f(null)", "support.function"],
  ['a = "‸$<var.b>"', `${delimiter}.begin`],
  ['a = "$<‸var.b>"', "variable.language"],
  ['a = "$<b‸>=1"', `${delimiter}.end`],
  ['a = "$<b>‸>1"', "string.quoted.double"],
  ['a = "$<(b ‸> c)>"', "keyword.operator"],
  ['a = "$<f("‸>")>"', "string.quoted.double"],
  ['a = "$$<‸b> $${c}"', "string.quoted.double"],
  ['a = "${{ b = 1 }.‸b}"', "variable.other.member"],
  ['a = "%{ if b }c%{~ ‸endif }"', "keyword.control"],
  ['a = "\\" ‸\\q"', "invalid.illegal.escape"],
  ['a = "open\n‸b = 1', "variable.other.property"],
  ['a = <<-E\n  "\\ ‸# $<b>\n  E\nc = 1', "string.unquoted.heredoc"],
  ["a = <<E\n$<‸upper(b)>\nE", "support.function"],
  ["/* a\n‸b = 1 */", "comment.block"],
]) {
  test(JSON.stringify(text), async () => {
    assert.deepStrictEqual(await scan(text), { scope: `${scope}.prov`, closed: true });
  });
}
