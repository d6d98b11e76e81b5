"use strict";

// The lessons and the way through them. The address says where the student is:
// #playground, #LESSON or #LESSON/NUMBER for an exercise.

const PLAYGROUND = {
  "main.prov": `variable "hosts" {
  default = ["web", "db"]
}

locals {
  ports = { for i, name in var.hosts : name => 8000 + i }
}

resource "task" "start" {
  for_each = local.ports

  provisioner "local-exec" {
    command = "echo $<each.key> listens on $<each.value>"
  }
}
`,
  expression: "local.ports.db + \"80\"",
};
const MAX_LINES_UNFOLDED = 5;
const WIDE = matchMedia("(min-width: 1200px)");

let course;
let bench;
let stops; // every lesson and exercise, in order

// In a transcript, what is typed becomes a button that puts it into the editor. A long answer is
// folded away, so that it does not spoil the steps.
function offerExamples(container) {
  for (const code of container.querySelectorAll("code[data-language=console]")) {
    const exchanges = code.textContent.split(/^(?=[>$] )/m).flatMap(exchange => {
      const [input, ...lines] = exchange.trimEnd().split("\n");
      const typed = input.match(/^> (?::explain |:type )?(.*)$/) ?? input.match(/^\$ hclrun explain '?([^-'][^']*)'?$/);
      const output = element("pre", { tabindex: lines.length > MAX_LINES_UNFOLDED ? 0 : -1 }, lines.join("\n"));
      return [
        typed ? element("button", { class: "example", title: "Try it", onclick: () => bench.tryExpression(typed[1]) }, input)
          : element("pre", { class: "typed" }, input),
        lines.length > MAX_LINES_UNFOLDED ? element("details", {}, element("summary", {}, "What it prints"), output) : output,
      ];
    });
    code.parentElement.replaceWith(element("div", { class: "transcript" }, ...exchanges));
  }
}

function makePlace(progress, { id, start, given = {}, hints = [], isExercise = false }) {
  const saved = progress.work[id];
  return {
    id, start, given, isExercise,
    files: { ...start, ...saved?.files },
    isSolved: saved?.solved ?? false,
    hints: hints.map(text => element("div", { class: "hint prose" }, markdown(text))),
  };
}

function makeStops(progress) {
  return course.lessons.flatMap(lesson => {
    const hash = `#${encodeURIComponent(lesson.id)}`;
    const reading = {
      lesson, hash, title: lesson.title, text: lesson.text, label: "Read",
      place: makePlace(progress, { id: lesson.id, start: lesson.examples, given: lesson.data }),
    };
    return [reading, ...lesson.exercises.map((exercise, index) => ({
      lesson, hash: `${hash}/${index + 1}`, title: exercise.title, text: exercise.text, label: `Exercise ${index + 1}`,
      place: makePlace(progress, { ...exercise, given: { ...exercise.given, ...lesson.data }, isExercise: true }),
    }))];
  });
}

function score(someStops) {
  const exercises = someStops.filter(stop => stop.place.isExercise);
  return { solved: exercises.filter(stop => stop.place.isSolved).length, total: exercises.length };
}

function link(hash, isCurrent, ...children) {
  return element("a", { href: hash, ...(isCurrent && { "aria-current": "page" }) }, ...children);
}

function showProgress() {
  const current = stops.find(stop => stop.place === bench.place);
  const partsOf = lesson => stops.filter(stop => stop.lesson === lesson);
  const all = score(stops);
  byId("score").textContent = all.total ? `${all.solved} of ${all.total} solved` : "";
  byId("lessons").replaceChildren(...course.lessons.map(lesson => {
    const { solved, total } = score(partsOf(lesson));
    const tally = element("small", { class: solved === total ? "solved" : "" }, total ? `${solved}/${total}` : "");
    return element("li", {}, link(partsOf(lesson)[0].hash, lesson === current?.lesson, element("span", {}, lesson.title), tally));
  }));
  byId("parts").replaceChildren(...partsOf(current?.lesson).map(stop =>
    link(stop.hash, stop === current, stop.label, ...(stop.place.isSolved ? [element("span", { class: "solved", role: "img", "aria-label": "solved" }, " ✓")] : []))));
}

function stopAfter(place) {
  return stops[stops.findIndex(stop => stop.place === place) + 1];
}

function showVerdict(place, { answer, failure, model }) {
  place.isSolved ||= Boolean(model);
  showProgress();
  if (place !== bench.place || !(answer || failure)) return;
  if (!model) {
    const message = answer?.check.message ?? failure;
    byId("verdict").replaceChildren(element("div", { class: "failed" }, element("strong", {}, "Not yet."), element("p", {}, message)));
    return;
  }
  const next = stopAfter(place);
  byId("verdict").replaceChildren(element("div", { class: "passed" },
    element("strong", {}, "Solved."), " ",
    next ? link(next.hash, false, `Next: ${next.title}`) : link("#playground", false, "That was the last. On to the playground"),
    element("details", {}, element("summary", {}, "Compare with the model answer"),
      ...Object.values(model).map(text => element("pre", {}, text)))));
}

function showReading(stop) {
  const { isExercise } = stop.place;
  const next = stopAfter(stop.place);
  byId("title").textContent = stop.title;
  byId("text").replaceChildren(markdown(stop.text));
  byId("recap").hidden = !isExercise;
  byId("recap").open = false;
  byId("recap-text").replaceChildren(isExercise ? markdown(stop.lesson.text) : "");
  if (!isExercise) offerExamples(byId("text"));
  byId("onward").hidden = isExercise || !next;
  byId("onward").textContent = next ? `Next: ${next.title}` : "";
  byId("onward").href = next?.hash ?? "#";
  byId("to-lessons").href = stop.hash;
}

// A student who comes back starts at the first exercise that is left.
function firstStop() {
  const open = stops.find(stop => stop.place.isExercise && !stop.place.isSolved);
  return score(stops).solved && open ? open : stops[0];
}

function route(playground) {
  const isPlayground = location.hash === "#playground";
  const stop = isPlayground ? undefined : stops.find(({ hash }) => hash === location.hash) ?? firstStop();
  document.body.className = isPlayground ? "playground" : stop.place.isExercise ? "exercise" : "lesson";
  document.title = `${stop?.title ?? "Playground"} · hclrun learn`;
  byId("to-playground").ariaCurrent = isPlayground ? "page" : null;
  byId("to-lessons").ariaCurrent = isPlayground ? null : "page";
  byId("contents").open = WIDE.matches;
  if (stop) showReading(stop);
  bench.open(stop?.place ?? playground);
  showProgress();
}

function showRule(name) {
  const heading = [...byId("rules-text").querySelectorAll("h3")].find(({ textContent }) => textContent === name);
  byId("rules").showModal();
  (heading ?? byId("rules-text")).scrollIntoView();
}

async function start() {
  let progress;
  [course, progress] = await Promise.all([fetchJson("course"), fetchJson("progress")]);
  stops = makeStops(progress);
  bench = new Bench({ onChecked: showVerdict, onRule: showRule });
  const playground = makePlace(progress, { id: "/playground", start: PLAYGROUND });

  byId("course-title").textContent = course.title;
  byId("rules-text").append(markdown(course.rules));
  byId("to-rules").onclick = () => showRule();
  byId("close-rules").onclick = () => byId("rules").close();
  byId("skip").onclick = () => bench.focus();
  WIDE.onchange = () => { byId("contents").open = WIDE.matches; };
  addEventListener("hashchange", () => {
    route(playground);
    scrollTo(0, 0);
    byId("title").focus({ preventScroll: true });
  });
  route(playground);
}

start().catch(error => showNotice(error.message));
