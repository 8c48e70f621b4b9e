import { camerasCard } from "./cameras.js";
import { changeCard } from "./comparison.js";
import { readBlock } from "./decode.js";
import { card, copyable, h, statusMark } from "./dom.js";
import { MapFeatures } from "./map_features.js";
import { MapView } from "./map_view.js";
import { eventsCard, findingRow, hasFailed, measuresCard, sourceCards, timelineOf } from "./panels.js";
import { playbackControls } from "./playback_controls.js";
import { Player } from "./player.js";
import { plotsCard } from "./plots.js";
import { Run } from "./run.js";
import { sweepCard } from "./sweep_view.js";

const PAN_STEP = 60; // In pixels.
const FINE_PAN_STEP = 6;
const KEY_HELP = [
  ["Space", "play"],
  ["← →", "step"],
  ["X", "the failure"],
  ["+ −", "zoom"],
  ["W A S D", "pan"],
  ["F", "follow"],
  ["J K", "next and previous case"],
  ["P", "the centre as YAML"],
  ["Click", "an actor, or a place for its YAML"],
];

function keysOf(player, mapView) {
  const step = (direction) => (event) =>
    event.shiftKey ? player.seek(player.time + direction) : player.step(direction);
  const pan =
    (right, down) =>
    ({ shiftKey }) => {
      const pixels = shiftKey ? FINE_PAN_STEP : PAN_STEP;
      mapView.pan(right * pixels, down * pixels);
    };
  return {
    " ": () => player.toggle(),
    arrowleft: step(-1),
    arrowright: step(1),
    home: () => player.seek(player.start),
    end: () => player.seek(player.end),
    x: () => player.failure && player.show(player.failure),
    "+": () => mapView.zoom(1),
    "=": () => mapView.zoom(1),
    "-": () => mapView.zoom(-1),
    0: () => mapView.fit(),
    f: () => mapView.follow(),
    w: pan(0, -1),
    a: pan(-1, 0),
    s: pan(0, 1),
    d: pan(1, 0),
    p: () => mapView.pinCentre(),
    escape: () => mapView.pin(),
  };
}

/** The first failure that has a time, or else the first infraction. */
function firstFault(findings) {
  const timed = findings.filter(({ time }) => time !== undefined).sort((a, b) => a.time - b.time);
  return timed.find(hasFailed) ?? timed.find(({ kind }) => kind === "infraction");
}

function replayOf({ replay, findings }) {
  const runs = replay.runs.map((block) => new Run(readBlock(`block-${block}`)));
  const map = new MapFeatures(replay.map === null ? [] : readBlock(`block-${replay.map}`));
  const player = new Player(runs, firstFault(findings));
  const mapView = new MapView(map, player);
  const timeline = timelineOf(runs, findings);
  const help = h(
    "p.keys",
    {},
    KEY_HELP.map(([keys, effect]) => h("span", {}, h("kbd", {}, keys), effect)),
  );
  const screen = h("section.card.screen", {}, mapView.element, playbackControls(player, timeline), help);
  return {
    player,
    element: h("div.replay", {}, screen, plotsCard(player)),
    cameras: replay.cameras !== undefined && camerasCard(readBlock(`block-${replay.cameras}`), player),
    events: eventsCard(player, timeline),
    keys: keysOf(player, mapView),
    close: () => {
      player.stop();
      mapView.close();
    },
  };
}

function headingOf({ status, name, file, seed, time, ending, traits, parameters }) {
  const facts = [
    file,
    time > 0 && `${Number(time.toFixed(2))} s`,
    ending && !["skipped", "gone"].includes(status) && `ended because ${ending}`,
    seed !== "1" && `seed ${seed}`,
    ...parameters.map((one) => `${one.name}=${one.text}`).filter((setting) => !name.includes(setting)),
    ...traits.tags.map((tag) => `#${tag}`),
    traits.requirements.length > 0 && `tests ${traits.requirements.join(", ")}`,
  ];
  const list = h(
    "ul.facts",
    {},
    facts.filter(Boolean).map((fact) => h("li", {}, fact)),
  );
  return h("header.heading", {}, h("h1", {}, statusMark(status), h("span", {}, name)), list);
}

/** Says which parts of a case the page does not hold, if any. */
function lackNotice({ omissions, replay, status, change }) {
  const lacksReplay = !replay && !change?.notices.length && !["error", "skipped", "gone"].includes(status);
  const sentences = [
    lacksReplay && "This report holds no replay of this case.",
    omissions.length > 0 && `It had no room for this case's ${omissions.join(", nor its ")}.`,
  ].filter(Boolean);
  return (
    sentences.length > 0 && h("p.notice", {}, sentences.join(" "), " Run the case alone with --html for all.")
  );
}

/** Builds one case's view. Returns its element, its key bindings and a `close` function. */
export function caseView(test, report) {
  const { findings, held, rerun, scenarioKey } = test;
  const replay = test.replay && replayOf(test);
  const rows = (some) => some.map((finding) => findingRow(finding, replay?.player));
  const listCard = (kind, title, some) => some.length > 0 && card(kind, title, h("ul", {}, rows(some)));
  const failures = findings.filter(hasFailed);
  const remarks = findings.filter(({ status }) => status === "remark");
  const sweep = report.sweeps.find(({ key }) => key === scenarioKey);
  const element = h(
    "article.case",
    {},
    headingOf(test),
    test.change && changeCard(test.change),
    failures.length > 0 && h("ul.failures", {}, rows(failures)),
    test.status === "skipped" && h("p.notice", {}, `Skipped: ${test.ending}`),
    test.status === "gone" && h("p.notice", {}, `Gone: ${test.ending}`),
    listCard(
      "remarks.infractions",
      "Infractions",
      remarks.filter(({ kind }) => kind === "infraction"),
    ),
    listCard(
      "remarks.left-out",
      "Left out of this episode",
      remarks.filter(({ kind }) => kind !== "infraction"),
    ),
    listCard(
      "not-exercised",
      "Not exercised",
      findings.filter(({ status }) => status === "unexercised"),
    ),
    replay?.element,
    replay?.cameras,
    lackNotice(test),
    h(
      "div.details",
      {},
      h(
        "div",
        {},
        sourceCards(test, report.sources),
        rerun && card("rerun", "Run it again", copyable(rerun)),
      ),
      h("div", {}, measuresCard(test), listCard("held", "Expectations that held", held), replay?.events),
    ),
    sweep && sweepCard(sweep, test),
  );
  return { element, keys: replay?.keys, close: replay?.close };
}
