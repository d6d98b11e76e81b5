"use strict";

const MAX_SYNTAX_SHOWN = 3000;
const TOKEN_COLORS = [
  [/^(text|(open|close)_(quote|heredoc))$/, "string"],
  [/^number$/, "number"],
  [/^comment$/, "comment"],
  [/^(for|in|if|open_(interpolation|directive|angle)|close_sequence)$/, "keyword"],
];

function tokenColor({ kind }) {
  return TOKEN_COLORS.find(([kinds]) => kinds.test(kind))?.[1] ?? "";
}

// `light` is told the range of whatever the pointer is on, or nothing.
function lighting(range, light) {
  return { onmouseenter: () => light(range), onmouseleave: () => light(), onclick: () => light(range) };
}

function remainder(count) {
  return count > MAX_SYNTAX_SHOWN ? [element("li", { class: "legend" }, `and ${count - MAX_SYNTAX_SHOWN} more`)] : [];
}

function tokensView(tokens, light) {
  const visible = tokens.filter(token => token.kind !== "break");
  const chips = visible.slice(0, MAX_SYNTAX_SHOWN).map(token =>
    element("li", lighting(token.range, light),
      element("code", { class: tokenColor(token) }, token.text.replaceAll("\n", "↵")),
      element("small", {}, token.kind)));
  return element("ol", { class: "tokens" }, ...chips, ...remainder(visible.length));
}

function treeView(root, light) {
  let count = 0;
  const branch = node => {
    if (++count > MAX_SYNTAX_SHOWN) return "";
    const text = "value" in node ? JSON.stringify(node.value) : node.text ?? "";
    const label = element("span", lighting(node.range, light),
      element("i", {}, node.role ? `${node.role}: ` : ""), node.kind, " ", element("code", {}, text));
    const children = node.children.length ? [element("ul", {}, ...node.children.map(branch))] : [];
    return element("li", {}, label, ...children);
  };
  return element("ul", { class: "tree" }, branch(root), ...remainder(count));
}
