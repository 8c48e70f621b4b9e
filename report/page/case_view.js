import { readPart } from "./decode.js";
import { card, copyable, h, statusMark } from "./dom.js";
import { Ground } from "./ground.js";
import { eventsCard, findingRow, hasFailed, momentsOf, sourceCard } from "./panels.js";
import { Player } from "./player.js";
import { plotsCard } from "./plots.js";
import { Run } from "./run.js";
import { Stage } from "./stage.js";
import { sweepCard } from "./sweeps.js";
import { transport } from "./transport.js";

const PAN_STEP = 60;
const KEY_HELP = [
  ["Space", "play"],
  ["← →", "step"],
  ["X", "the failure"],
  ["+ −", "zoom"],
  ["W A S D", "pan"],
  ["F", "follow"],
  ["J K", "next and previous case"],
  ["Click", "an actor, or a place for its YAML"],
];

function keysOf(player, stage) {
  const step = (direction) => (event) =>
    event.shiftKey ? player.seek(player.time + direction) : player.step(direction);
  return {
    " ": () => player.toggle(),
    arrowleft: step(-1),
    arrowright: step(1),
    home: () => player.seek(player.start),
    end: () => player.seek(player.end),
    x: () => player.seek(player.failure?.time ?? player.time),
    "+": () => stage.zoom(1),
    "=": () => stage.zoom(1),
    "-": () => stage.zoom(-1),
    0: () => stage.fit(),
    f: () => stage.follow(),
    w: () => stage.pan(0, -PAN_STEP),
    a: () => stage.pan(-PAN_STEP, 0),
    s: () => stage.pan(0, PAN_STEP),
    d: () => stage.pan(PAN_STEP, 0),
    escape: () => stage.pin(),
  };
}

function replayOf({ replay, findings }) {
  const runs = replay.runs.map((part) => new Run(readPart(`part-${part}`)));
  const ground = new Ground(replay.ground === null ? [] : readPart(`part-${replay.ground}`));
  const [failure] = findings.filter(({ time }) => time !== undefined).sort((a, b) => a.time - b.time);
  const player = new Player(runs, failure);
  const stage = new Stage(ground, player);
  const moments = momentsOf(runs, findings);
  const help = h(
    "p.keys",
    {},
    KEY_HELP.map(([keys, effect]) => h("span", {}, h("kbd", {}, keys), effect)),
  );
  const screen = h("section.card.screen", {}, stage.element, transport(player, moments), help);
  return {
    player,
    element: h("div.replay", {}, screen, plotsCard(player, findings)),
    events: eventsCard(player, moments),
    keys: keysOf(player, stage),
    close: () => {
      player.stop();
      stage.close();
    },
  };
}

function headingOf({ status, name, file, seed, time, tags, parameters }) {
  const facts = [
    file,
    time > 0 && `${Number(time.toFixed(2))} s`,
    seed && `seed ${seed}`,
    ...parameters.map((one) => `${one.name}=${one.text}`).filter((setting) => !name.includes(setting)),
    ...tags.map((tag) => `#${tag}`),
  ];
  const list = h(
    "ul.facts",
    {},
    facts.filter(Boolean).map((fact) => h("li", {}, fact)),
  );
  return h("header.heading", {}, h("h1", {}, statusMark(status), h("span", {}, name)), list);
}

/** Gives the element, what each key does there, and what to call on leaving it. */
export function caseView(test, report) {
  const replay = test.replay && replayOf(test);
  const rows = (findings) => findings.map((finding) => findingRow(finding, replay?.player));
  const failures = test.findings.filter(hasFailed);
  const held = test.findings.filter((finding) => !hasFailed(finding));
  const sweep = report.sweeps.find(({ members }) => members.includes(test));
  const source = Object.hasOwn(report.sources, test.file) ? report.sources[test.file] : undefined;
  const lacksReplay = !replay && test.status !== "error";
  const element = h(
    "article.case",
    {},
    headingOf(test),
    failures.length > 0 && h("ul.failures", {}, rows(failures)),
    replay?.element,
    lacksReplay &&
      h("p.notice", {}, "This report holds no replay of this case. Run it alone with --html for one."),
    h(
      "div.details",
      {},
      h(
        "div",
        {},
        sourceCard(test, source),
        test.rerun && card("rerun", "Run it again", copyable(test.rerun)),
      ),
      h(
        "div",
        {},
        held.length > 0 && card("held", "Expectations that held", h("ul", {}, rows(held))),
        replay?.events,
      ),
    ),
    sweep && sweepCard(sweep, test),
  );
  return { element, keys: replay?.keys, close: replay?.close };
}
