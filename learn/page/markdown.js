"use strict";

// The Markdown that docs/learn.md lists. It builds elements and never parses HTML, so nothing in a
// lesson can become markup.

const INLINE = [
  [/\\([!-/:-@[-`{-~])/y, ([, character]) => character],
  [/(`+)(?!`)([^]*?[^`])\1(?!`)/y, ([, , code]) => element("code", {}, code.replace(/^ (.*) $/, "$1"))],
  [/\*\*(\S(?:[^]*?\S)?)\*\*/y, ([, text]) => element("strong", {}, ...inline(text))],
  [/\*([^\s*`](?:[^*`]*[^\s*`])?)\*/y, ([, text]) => element("em", {}, ...inline(text))],
  [/(?<!\w)_([^\s_`](?:[^_`]*[^\s_`])?)_(?!\w)/y, ([, text]) => element("em", {}, ...inline(text))],
  // A link to another file would lead nowhere, and an image would need the network.
  [/!?\[([^\]]*)\]\(([^)\s]*)\)/y, ([, text, href]) => /^https?:/.test(href)
    ? element("a", { href, target: "_blank", rel: "noreferrer" }, ...inline(text))
    : element("span", {}, ...inline(text))],
  [/[^][^\\`*_![]*/y, ([text]) => text],
];

const BLOCKS = [
  [/[ \t]*\n/y, () => ""],
  [/(`{3,}|~{3,}) *(\S*).*\n([^]*?)^\1[`~]*[ \t]*\n/my, ([, , language, code]) =>
    element("pre", { tabindex: 0 }, element("code", { "data-language": language }, code))],
  [/(#{1,6}) +(.*)\n/y, ([, { length }, text]) => element(`h${Math.max(2, length)}`, {}, ...inline(text))],
  [/([-*_])(?: *\1){2,} *\n/y, () => element("hr")],
  [/(?: {4}.*\n)+/y, ([code]) => element("pre", { tabindex: 0 }, element("code", {}, code.replace(/^ {4}/gm, "")))],
  [/(?:>.*\n)+/y, ([text]) => element("blockquote", {}, markdown(text.replace(/^> ?/gm, "")))],
  [/(\|.*)\n\|[-:| ]+\n((?:\|.*\n)*)/y, ([, head, body]) =>
    element("table", { tabindex: 0 }, tableRow("th", head), ...body.split("\n").slice(0, -1).map(row => tableRow("td", row)))],
  [/(?:[-*+] .*\n(?:\n* .*\n)*\n?)+/y, ([text]) => element("ul", {}, ...listItems(text))],
  [/(?:\d+\. .*\n(?:\n* .*\n)*\n?)+/y, ([text]) => element("ol", { start: parseInt(text, 10) }, ...listItems(text))],
  [/[^\n]+\n(?:(?![ \t]*\n|```|~~~|#{1,6} |[-*+] |1\. |> )[^\n]+\n)*/y, ([text]) => element("p", {}, ...inline(text.trim()))],
];

// At each place, the first form that matches is taken. The last of each list matches anything.
function scan(text, forms) {
  const nodes = [];
  for (let offset = 0; offset < text.length;) {
    for (const [pattern, build] of forms) {
      pattern.lastIndex = offset;
      const match = pattern.exec(text);
      if (!match) continue;
      offset += match[0].length;
      nodes.push(build(match));
      break;
    }
  }
  return nodes;
}

function inline(text) {
  return scan(text, INLINE);
}

function tableRow(tag, row) {
  const cells = row.trim().replace(/^\||(?<!\\)\|$/g, "").split(/(?<!\\)\|/);
  return element("tr", {}, ...cells.map(cell => element(tag, {}, ...inline(cell.trim().replaceAll("\\|", "|")))));
}

function listItems(text) {
  return text.split(/^(?=\S)/m).map(item => {
    const width = item.indexOf(" ") + 1;
    return element("li", {}, markdown(item.slice(width).replace(new RegExp(`\n {1,${width}}`, "g"), "\n")));
  });
}

function markdown(text) {
  const fragment = document.createDocumentFragment();
  fragment.append(...scan(`${text}\n`, BLOCKS));
  return fragment;
}
