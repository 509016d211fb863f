// Everything from the study goes into the page as text, never as markup.
const { axes, points, files } = JSON.parse(document.getElementById("study").textContent);
const byId = (id) => document.getElementById(id);
const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

let chosen = axes.map(() => 0);
const pointAt = (steps) => points[steps.reduce((index, step, i) => index * axes[i].steps.length + step, 0)];
const caption = (steps, shown) => shown.map((i) => `${axes[i].name} ${axes[i].steps[steps[i]]}`).join(", ");

const sliders = axes.map((axis, i) => {
  const input = make("input", { type: "range", name: axis.name, max: axis.steps.length - 1, value: 0 });
  const output = make("output");
  input.oninput = () => choose(chosen.with(i, input.valueAsNumber));
  byId("sliders").append(make("label", {}, axis.name, input, output));
  return { input, output };
});

function drawSheet() {
  const shown = [...new Set([byId("down").selectedIndex, byId("across").selectedIndex])].filter((i) => i >= 0);
  const cells = shown.reduce((all, i) => all.flatMap((steps) => axes[i].steps.map((_, step) => steps.with(i, step))), [chosen]);
  const columns = shown.length ? axes[shown.at(-1)].steps.length : 1;
  byId("sheet").style.gridTemplateColumns = `repeat(${columns > 12 ? 8 : columns}, minmax(0, 400px))`;
  byId("sheet").replaceChildren(...cells.map((steps) => {
    const file = files[pointAt(steps)[byId("show").value]];
    const className = pointAt(steps) === pointAt(chosen) ? "chosen" : "";
    return make("button", { className, onclick: () => choose(steps) },
      file ? make("img", { src: file, alt: "" }) : "failed: ", caption(steps, shown));
  }));
}

function choose(steps) {
  chosen = steps;
  const point = pointAt(steps);
  sliders.forEach(({ input, output }, i) => {
    input.value = steps[i];
    output.textContent = axes[i].steps[steps[i]];
  });
  for (const id of ["picture", "flow_picture", "clip"]) {
    byId(id).hidden = !point[id] || (id === "picture" && Boolean(point.clip));
    if (point[id]) byId(id).src = files[point[id]];
  }
  if (point.clip) byId("clip").poster = files[point.picture];
  byId("figures").replaceChildren(...point.figures.flatMap(([name, text]) => [make("dt", {}, name), make("dd", {}, text)]));
  drawSheet();
}

["across", "down"].forEach((id, order) => {
  byId(id).append(...axes.map((axis) => make("option", {}, axis.name)));
  byId(id).selectedIndex = Math.min(order, axes.length - 1);
});
byId("layout").onchange = drawSheet;
choose(chosen);
