"use strict";

// Draws declarations and what each needs: in columns if they fit, and otherwise one below the other.
class Graph {
  static ROW = 44;
  static BOX_HEIGHT = 28;
  static GAP = 64;

  constructor(container) {
    this.container = container;
    this.declarations = [];
    this.width = 0;
    container.classList.add("graph");
    new ResizeObserver(() => container.clientWidth !== this.width && this.draw()).observe(container);
  }

  // Each declaration comes after those that it needs.
  show(declarations) {
    this.declarations = declarations;
    this.draw();
  }

  light(name) {
    this.lit = name;
    for (const box of this.container.querySelectorAll("g")) box.classList.toggle("lit", box.textContent === name);
  }

  draw() {
    this.width = this.container.clientWidth;
    this.container.replaceChildren();
    if (!this.declarations.length) return;
    let layout = Graph.inColumns(this.nodes());
    if (layout.width > this.width) layout = Graph.inOneColumn(this.nodes());

    const label = this.declarations.filter(node => node.needs.length)
      .map(node => `${node.name} needs ${node.needs.join(", ")}.`).join(" ");
    const svg = Graph.shape(this.container, "svg", {
      width: layout.width, height: layout.height, role: "img", "aria-label": `Dependency graph. ${label}`,
    });
    const marker = Graph.shape(svg, "marker", {
      id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 7, markerHeight: 7, orient: "auto",
    });
    Graph.shape(marker, "path", { d: "M0 0 8 4 0 8z" });
    for (const { from, to, d } of layout.edges) {
      Graph.shape(svg, "path", { class: `edge ${to.name ? "arrives" : ""} ${from.needed ? "" : "aside"}`, d });
    }
    for (const { name, resource, needed, x, y, width } of layout.nodes) {
      const box = Graph.shape(svg, "g", { class: `${resource ? "resource" : ""} ${needed ? "" : "aside"}` });
      const height = Graph.BOX_HEIGHT;
      Graph.shape(box, "rect", { x, y: y - height / 2, width, height, rx: resource ? 4 : height / 2 });
      Graph.shape(box, "text", { x: x + width / 2, y }).textContent = name;
    }
    this.light(this.lit);
  }

  // Copies for a layout to write on, whose `needs` are nodes and not names.
  nodes() {
    const byName = new Map();
    for (const declaration of this.declarations) {
      const needs = declaration.needs.filter(name => byName.has(name)).map(name => byName.get(name));
      byName.set(declaration.name, { ...declaration, needs, width: declaration.name.length * 7.3 + 24 });
    }
    return [...byName.values()];
  }

  static shape(parent, tag, attributes) {
    const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    return parent.appendChild(made);
  }

  // Puts each node one column past the last that it needs. An edge that skips a column gets a slot
  // of its own there, so that it passes between the boxes.
  static fillColumns(nodes) {
    const columns = [];
    const put = node => ((columns[node.column] ||= []).push(node), node);
    for (const node of nodes) {
      node.column = Math.max(-1, ...node.needs.map(need => need.column)) + 1;
      node.needs = node.needs.map(need => {
        while (need.column < node.column - 1) {
          need = need.onward ||= put({ column: need.column + 1, width: 0, needs: [need] });
          need.needed ||= node.needed;
        }
        return need;
      });
      put(node);
    }
    return columns;
  }

  // Orders each column by the rows of what its nodes need, which keeps most edges from crossing.
  static inColumns(nodes) {
    const columns = Graph.fillColumns(nodes);
    const height = Math.max(...columns.map(column => column.length)) * Graph.ROW;
    const pull = node => node.needs.reduce((sum, need) => sum + need.y, 0) / (node.needs.length || 1);
    let x = 4;
    for (const column of columns) {
      const width = Math.max(...column.map(node => node.width));
      column.sort((a, b) => pull(a) - pull(b)).forEach((node, row) =>
        Object.assign(node, { x, width, y: (row + 0.5) * height / column.length }));
      x += width + Graph.GAP;
    }
    const edges = columns.flat().flatMap(from => from.needs.map(to => {
      const start = from.name ? from.x : from.x + from.width, end = to.x + to.width;
      const middle = (from.x + end) / 2;
      return { from, to, d: `M${start} ${from.y} H${from.x} C${middle} ${from.y} ${middle} ${to.y} ${end} ${to.y}` };
    }));
    return { nodes, edges, width: x - Graph.GAP + 4, height };
  }

  // Edges are arcs on the left, which swing wider the further they reach.
  static inOneColumn(nodes) {
    const x = 90;
    nodes.forEach((node, row) => Object.assign(node, { x, y: (row + 0.5) * Graph.ROW }));
    const edges = nodes.flatMap(from => from.needs.map(to => {
      const swing = x - Math.min(110, 16 + 22 * (from.y - to.y) / Graph.ROW);
      return { from, to, d: `M${x + 2} ${from.y - 5} C${swing} ${from.y - 5} ${swing} ${to.y + 3} ${x} ${to.y + 3}` };
    }));
    return { nodes, edges, width: x + Math.max(...nodes.map(node => node.width)) + 4, height: nodes.length * Graph.ROW };
  }
}
