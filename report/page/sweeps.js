import { card, dropdown, h } from "./dom.js";
import { counted } from "./numbers.js";

const MAX_CELLS = 20_000;

const textOf = (test, name) => test.parameters.find((parameter) => parameter.name === name)?.text;

function groupedBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

/** The scenarios that have several cases, each with the parameters that differ among them. */
export function sweepsOf(cases) {
  const scenarios = groupedBy(cases, ({ file, scenario }) => JSON.stringify([file, scenario]));
  return [...scenarios.values()]
    .map((members) => {
      const axes = members[0].parameters
        .map(({ name }) => ({ name, values: [...new Set(members.map((test) => textOf(test, name)))] }))
        .filter(({ values }) => values.length > 1)
        .sort((a, b) => b.values.length - a.values.length);
      return { name: members[0].scenario, members, axes };
    })
    .filter(
      ({ axes }) => axes.length > 0 && axes[0].values.length * (axes[1]?.values.length ?? 1) <= MAX_CELLS,
    );
}

/**
 * A sweep's table over two parameters. A cell has one square for each combination of the other parameters.
 */
function gridOf(members, across, down, current) {
  const cells = groupedBy(members, (test) =>
    JSON.stringify([textOf(test, across.name), textOf(test, down?.name)]),
  );
  const square = (test) =>
    h(
      `a.square.${test.status}`,
      { href: test.link, title: `${test.name}: ${test.status}`, "aria-current": test === current && "true" },
      { failed: "✕", error: "!", skipped: "–" }[test.status],
    );
  const row = (value) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, value),
      across.values.map((column) =>
        h("td", {}, h("div", {}, cells.get(JSON.stringify([column, value]))?.map(square))),
      ),
    );
  const isDense = across.values.length > 12;
  return h(
    isDense ? "table.dense" : "table",
    {},
    h(
      "tr",
      {},
      h("td"),
      across.values.map((value) => h("th", { scope: "col" }, h("span", {}, value))),
    ),
    (down?.values ?? [undefined]).map(row),
  );
}

/** Wraps the chart that `draw(across, down)` makes with a drop-down list for each axis. */
export function withAxes(axes, draw, secondLabel = "Down") {
  const chosen = [0, 1];
  const element = h("div");
  const choose = (which) => (index) => {
    if (chosen[1 - which] === index) chosen[1 - which] = chosen[which];
    chosen[which] = index;
    show();
  };
  const names = axes.map((axis) => axis.name);
  const control = (label, which) =>
    h(
      "label",
      {},
      label,
      axes.length > 1 ? dropdown(label, names, chosen[which], choose(which)) : h("b", {}, names[0]),
    );
  const show = () =>
    element.replaceChildren(
      h("div.axes", {}, control("Across", 0), axes.length > 1 && control(secondLabel, 1)),
      draw(axes[chosen[0]], axes[chosen[1]]),
    );
  show();
  return element;
}

export function sweepCard({ name, members, axes }, current = undefined) {
  const passed = members.filter((test) => test.status === "passed").length;
  return card(
    "sweep",
    [current ? "Sweep" : name, h("small", {}, `${passed} of ${counted(members.length, "case")} passed`)],
    withAxes(axes, (across, down) => h("div.scroller", {}, gridOf(members, across, down, current))),
  );
}
