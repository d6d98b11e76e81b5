"use strict";

// A text area with transparent text, over a copy of that text in colour. The colours come from
// hclrun's own lexer, so the page knows nothing of the language.
class Editor {
  constructor(container, { label, placeholder = "", onInput, onFocus }) {
    this.backdrop = element("div", { class: "backdrop", "aria-hidden": "true" });
    this.area = element("textarea", {
      "aria-label": label, placeholder, rows: 1, spellcheck: "false", autocapitalize: "off", autocomplete: "off", autocorrect: "off",
      oninput: () => { this.followEdit(); onInput(this.area.value); },
      onkeydown: event => this.keepIndent(event),
      onfocus: onFocus,
    });
    container.classList.add("editor");
    container.append(element("div", {}, this.backdrop, this.area));
    this.setText("");
  }

  setText(text, isReadOnly = false) {
    this.area.value = text;
    this.area.readOnly = isReadOnly;
    this.text = this.area.value;
    this.layers = {};
    this.paint();
  }

  // Replaces one layer of marks. Each mark is { range, name }, with a range in bytes as hclrun gives.
  mark(layer, marks) {
    const indexes = marks.length ? this.indexesByByte() : [];
    const indexAt = ({ byte }) => indexes[byte] ?? this.text.length;
    this.layers[layer] = marks.map(({ range, name }) => ({ start: indexAt(range.start), end: indexAt(range.end), name }));
    this.paint();
  }

  moveTo(position) {
    const index = this.indexesByByte()[position.byte] ?? this.text.length;
    this.area.focus();
    this.area.setSelectionRange(index, index);
  }

  indexesByByte() {
    const indexes = [];
    let index = 0;
    for (const character of this.text) {
      const code = character.codePointAt(0);
      for (let bytes = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4; bytes > 0; bytes--) indexes.push(index);
      index += character.length;
    }
    return indexes;
  }

  // Moves the colours along with the text, so that they do not flicker until new ones come.
  followEdit() {
    const [before, after] = [this.text, this.area.value];
    let shared = 0;
    while (shared < before.length && before[shared] === after[shared]) shared++;
    const move = index => index <= shared ? index : Math.max(shared, index + after.length - before.length);
    const tokens = (this.layers.tokens || []).map(mark => ({ ...mark, start: move(mark.start), end: move(mark.end) }));
    this.text = after;
    this.layers = { tokens };
    this.paint();
  }

  paint() {
    const classes = new Array(this.text.length).fill("");
    for (const { start, end, name } of Object.values(this.layers).flat()) {
      for (let i = start; i < Math.min(Math.max(end, start + 1), classes.length); i++) classes[i] += ` ${name}`;
    }
    const lines = document.createDocumentFragment();
    let offset = 0;
    for (const text of this.text.split("\n")) {
      const line = lines.appendChild(element("div"));
      for (let start = 0, end = 0; start < text.length; start = end) {
        while (end < text.length && classes[offset + end] === classes[offset + start]) end++;
        line.append(element("span", { class: classes[offset + start] }, text.slice(start, end)));
      }
      offset += text.length + 1;
    }
    this.backdrop.replaceChildren(lines);
  }

  // Tab is left to move the focus. execCommand is the only way to type that Ctrl-Z can undo.
  keepIndent(event) {
    if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing || this.area.readOnly) return;
    const line = this.text.slice(0, this.area.selectionStart).split("\n").pop();
    const indent = line.match(/^ */)[0] + (/[{[(]\s*$/.test(line) ? "  " : "");
    if (indent && document.execCommand("insertText", false, `\n${indent}`)) event.preventDefault();
  }
}
