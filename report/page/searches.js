// A scatter plot of a fuzzer's passed and failed runs, over two parameters at a time.

import { card, h, svg } from "./dom.js";
import { counted, lerp, percent, rounded, roundTicks } from "./numbers.js";
import { withAxes } from "./sweeps.js";

/** The outcomes in drawing order, so that failures are on top. */
const OUTCOMES = ["invalid", "untested", "passed", "failed"];

/** Jitter from 0 to 1 (the R2 low-discrepancy sequence), so that runs with equal values do not overlap. */
const jitterOf = (run, salt) => (run * [0.7548776662, 0.569840291][salt]) % 1;

/**
 * An axis's ticks, and `fraction(value, jitter)`, which maps a value to 0..1. A choice's value is its index.
 */
function scaleOf(axis) {
  if (!axis) return { ticks: [], fraction: (_, jitter) => lerp(0.1, 0.9, jitter) };
  const { choices, min, max, unit } = axis;
  if (choices) {
    const fraction = (index, jitter = 0.5) => (index + lerp(0.2, 0.8, jitter)) / choices.length;
    const every = Math.ceil(choices.length / 10);
    return {
      fraction,
      ticks: choices.map((text, index) => [fraction(index), text]).filter((_, i) => i % every === 0),
    };
  }
  const fraction = (value) => lerp(0.03, 0.97, (value - min) / (max - min || 1));
  return {
    fraction,
    ticks: roundTicks(min, max, 6).map((value) => [fraction(value), `${rounded(value, 6)} ${unit}`]),
  };
}

function valueIn(test, axis) {
  const text = test.parameters.find(({ name }) => name === axis?.name)?.text;
  return axis?.choices ? axis.choices.indexOf(text) : Number.parseFloat(text);
}

function scatter({ axes, trials }, findings, across, up) {
  const [x, y] = [scaleOf(across), scaleOf(up)];
  const [column, row] = [axes.indexOf(across), axes.indexOf(up)];
  const dots = (outcome) =>
    trials
      .map(({ values, outcome: its }, run) => {
        const at = [
          x.fraction(values[column], jitterOf(run, 0)),
          1 - y.fraction(values[row], jitterOf(run, 1)),
        ];
        return its === outcome ? `M${at.map((fraction) => (1000 * fraction).toFixed(1)).join(" ")}h0` : "";
      })
      .join("");
  const pin = (test) => {
    const [left, bottom] = [x.fraction(valueIn(test, across), 0.5), y.fraction(valueIn(test, up), 0.5)];
    return h("a.pin", {
      href: test.link,
      title: test.name,
      style: `left: ${percent(left)}; bottom: ${percent(bottom)}`,
    });
  };
  return h(
    "div.scatter",
    {},
    svg(
      "svg",
      {
        viewBox: "0 0 1000 1000",
        preserveAspectRatio: "none",
        role: "img",
        "aria-label": "Each run's outcome",
      },
      x.ticks.map(([fraction]) => svg("path", { class: "grid", d: `M${1000 * fraction} 0V1000` })),
      y.ticks.map(([fraction]) => svg("path", { class: "grid", d: `M0 ${1000 * (1 - fraction)}H1000` })),
      OUTCOMES.map((outcome) => svg("path", { class: `dots ${outcome}`, d: dots(outcome) })),
    ),
    x.ticks.map(([fraction, text]) => h("span.below", { style: `left: ${percent(fraction)}` }, text)),
    y.ticks.map(([fraction, text]) => h("span.beside", { style: `bottom: ${percent(fraction)}` }, text)),
    findings.map(pin),
  );
}

export function searchCard(search, cases) {
  const findings = cases.filter((test) => test.scenario === search.name);
  const { counts, trials } = search;
  const runs = OUTCOMES.reduce((sum, outcome) => sum + (counts[outcome] ?? 0), 0);
  const key = OUTCOMES.toReversed().map(
    (outcome) =>
      counts[outcome] > 0 && h(`li.${outcome}`, {}, `${counts[outcome].toLocaleString("en")} ${outcome}`),
  );
  // With no parameter to vary, the runs are plotted against their number.
  const byRun = {
    axes: [{ name: "run", min: 1, max: trials.length, unit: "" }],
    trials: trials.map(({ outcome }, index) => ({ outcome, values: [index + 1] })),
  };
  const [shown, pinned] = search.axes.length > 0 ? [search, findings] : [byRun, []];
  const extentNote =
    runs > trials.length ? `; the first ${trials.length.toLocaleString("en")} are drawn` : "";
  return card(
    "search",
    [search.name, h("small", {}, counted(runs, "run") + extentNote)],
    withAxes(shown.axes, (across, up) => scatter(shown, pinned, across, up), "Up"),
    h(
      "ul.key",
      {},
      key,
      pinned.length > 0 && h("li.finding-key", {}, "the simplest failure; click to replay"),
    ),
  );
}
