"use strict";

const explanation = JSON.parse(byId("explanation").textContent);
const graph = new Graph(byId("drawing"));
const stepper = new Stepper(byId("stepper"), { onStep: step => graph.light(step.declaration) });

document.title = `hclrun explain ${explanation.subject}`;
byId("subject").textContent = explanation.subject;
byId("stepper").hidden = !explanation.steps.length;
byId("graph").hidden = !explanation.graph?.length;
for (const { severity, summary, detail, range } of explanation.diagnostics) {
  byId("errors").append(element("section", { class: "card" },
    element("h2", {}, `${severity === "error" ? "Error" : "Warning"}: ${summary}`),
    element("pre", {}, range ? `on ${range.filename}:${range.start.line}\n` : "", detail)));
}
graph.show(explanation.graph || []);
stepper.load(explanation);
document.addEventListener("keydown", event => stepper.handleKey(event));
