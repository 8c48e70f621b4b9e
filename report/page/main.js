import { CaseList } from "./case_list.js";
import { caseView } from "./case_view.js";
import { readBlock } from "./decode.js";
import { card, h } from "./dom.js";
import { counted } from "./numbers.js";
import { hasFailed } from "./panels.js";
import { searchCard } from "./searches.js";
import { sweepCard, sweepsOf } from "./sweeps.js";

const OVERVIEW = "#overview";

/** The page's title: the fuzzed scenario's name, or else the path that all the cases' files share. */
function titleOf({ cases, searches }) {
  const paths = [...new Set(cases.map(({ file }) => file))].map((file) => file.split("/"));
  const first = paths[0] ?? [];
  const fork = first.findIndex((part, depth) => paths.some((path) => path[depth] !== part));
  const shared = first.slice(0, fork < 0 ? undefined : fork).join("/");
  return (
    searches[0]?.name ?? (shared || (cases.length === 1 ? cases[0].name : counted(cases.length, "case")))
  );
}

function readReport() {
  const index = readBlock("index");
  for (const [number, test] of index.cases.entries()) test.link = `#case-${number + 1}`;
  // A fuzzing report's cases are its findings, which do not form a sweep.
  return { ...index, title: titleOf(index), sweeps: index.searches.length > 0 ? [] : sweepsOf(index.cases) };
}

function overview({ summary, sweeps, searches, cases }) {
  const failures = ({ members }) => members.filter((test) => test.findings.some(hasFailed)).length;
  const cards = [
    summary && card("summary", "Results", h("pre.scroller", {}, summary)),
    ...searches.map((search) => searchCard(search, cases)),
    ...sweeps.toSorted((a, b) => failures(b) - failures(a)).map((sweep) => sweepCard(sweep)),
  ];
  return {
    element: h("article.overview", {}, cards.length > 0 ? cards : h("p.notice", {}, "No case was run.")),
  };
}

/** A line for each suite, which names roadtest's version, the suite and the agent under test. */
function suiteLines({ version, suites }) {
  const item = ({ name, value }) => h("li", {}, h("b", {}, name), " ", value);
  const all = suites.length > 0 ? suites : [[{ name: "version", value: version }]];
  return h(
    "div.suites",
    {},
    all.map((properties) => h("ul", {}, properties.map(item))),
  );
}

/** Whether the element that has the focus needs this key for itself. */
function isTaken({ target, key, ctrlKey, metaKey, altKey }) {
  if (ctrlKey || metaKey || altKey || target.matches("select, .filter")) return true;
  return key === " " && target.matches("button:focus-visible");
}

function showReport(report) {
  const list = new CaseList(report.cases);
  const hasOverview = report.summary || report.searches.length + report.sweeps.length > 0;
  const overviewLink = h(
    "a.to-overview",
    { href: OVERVIEW },
    report.summary || report.searches.length > 0 ? "All runs" : "Sweeps",
  );
  const main = h("main");
  const banner = h(
    "header.banner",
    {},
    h("b", {}, "roadtest"),
    h("span", {}, report.title),
    hasOverview && overviewLink,
  );
  document.title = `roadtest: ${report.title}`;
  document.body.append(
    banner,
    suiteLines(report),
    h("div.columns", {}, report.cases.length > 1 && list.element, main),
  );

  let view;
  const route = () => {
    const home = report.summary || report.searches.length > 0 ? OVERVIEW : list.cases[0]?.link;
    const test = report.cases.find(({ link }) => link === (location.hash || home));
    view?.close?.();
    view = test ? caseView(test, report) : overview(report);
    main.replaceChildren(view.element);
    main.scrollTop = 0;
    list.mark(test);
  };
  const go = (rows) => () => location.assign(list.neighbour(rows)?.link ?? (location.hash || "#"));
  const keys = { j: go(1), k: go(-1), "/": () => list.filter.focus() };
  addEventListener("hashchange", route);
  addEventListener("keydown", (event) => {
    const action = { ...keys, ...view.keys }[event.key.toLowerCase()];
    if (!action || isTaken(event)) return;
    event.preventDefault();
    action(event);
  });
  route();
}

showReport(readReport());
