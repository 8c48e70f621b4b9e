import { centreIn, h, statusMark } from "./dom.js";
import { counted } from "./numbers.js";
import { hasFailed, isNotExercised } from "./panels.js";

const STATUSES = ["failed", "error", "skipped", "unjudged", "passed"];
const ROWS_AT_A_TIME = 300;

/** What the list says of a case under its name: the kinds that failed, and those that were not exercised. */
function notesOf({ findings }) {
  const failed = findings.filter(hasFailed).map(({ kind }) => kind);
  const notExercised = findings.filter(isNotExercised).map(({ kind }) => `${kind} not exercised`);
  return [...new Set([...failed, ...notExercised])];
}

function searchTextOf(test) {
  const { name, file, tags, findings, skipReason } = test;
  const messages = findings.filter(hasFailed).map(({ message }) => message);
  const words = [name, file, ...tags.map((tag) => `#${tag}`), skipReason, ...notesOf(test), ...messages];
  return words.join(" ").toLowerCase();
}

function rowOf(test) {
  const notes = notesOf(test);
  const words = h("span", {}, test.name, notes.length > 0 && h("small", {}, notes.join(", ")));
  return h(test.replay ? "a" : "a.no-replay", { href: test.link }, statusMark(test.status), words);
}

/** The sidebar's list of cases, failures first, with a filter. */
export class CaseList {
  #status;
  #current;
  #rows = ROWS_AT_A_TIME;

  constructor(cases) {
    const rank = (test) => STATUSES.indexOf(test.status);
    this.cases = cases.toSorted((a, b) => rank(a) - rank(b));
    this.filter = h("input.filter", {
      type: "search",
      placeholder: "Filter by name, #tag or message",
      "aria-label": "Filter",
      oninput: () => this.#show(),
    });
    this.tally = h(
      "div.tally",
      {},
      STATUSES.map((status) => this.#toggleFor(status)),
    );
    this.list = h("div.cases");
    this.element = h("nav", { "aria-label": "Cases" }, this.tally, this.filter, this.list);
    this.#show();
  }

  /** Highlights a case and scrolls to it. With no case, clears the highlight. */
  mark(test) {
    this.#current = test;
    this.list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const row = this.list.children[this.shown.slice(0, this.#rows).indexOf(test)];
    row?.setAttribute("aria-current", "true");
    const offset = row?.offsetTop - this.list.scrollTop;
    if (offset < 0 || offset > this.list.clientHeight - row?.offsetHeight) centreIn(this.list, row);
  }

  /** The case that is `rows` rows below the highlighted case. */
  neighbour(rows) {
    return this.shown[this.shown.indexOf(this.#current) + rows];
  }

  #toggleFor(status) {
    const count = this.cases.filter((test) => test.status === status).length;
    const toggle = ({ currentTarget }) => {
      this.#status = this.#status === status ? undefined : status;
      for (const button of this.tally.children) {
        button.setAttribute("aria-pressed", button === currentTarget && this.#status === status);
      }
      this.#show();
    };
    const label = status === "error" ? counted(count, "error") : `${count.toLocaleString("en")} ${status}`;
    return count > 0 && h(`button.${status}`, { "aria-pressed": "false", onclick: toggle }, label);
  }

  #show() {
    const words = this.filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    const hasWords = (test) => {
      test.searchText ??= searchTextOf(test);
      return words.every((word) => test.searchText.includes(word));
    };
    this.shown = this.cases.filter((test) => (this.#status ?? test.status) === test.status && hasWords(test));
    const rest = this.shown.length - this.#rows;
    const showMore = () => {
      this.#rows *= 3;
      this.#show();
    };
    this.list.replaceChildren(...this.shown.slice(0, this.#rows).map(rowOf));
    if (rest > 0) this.list.append(h("button.link", { onclick: showMore }, `${counted(rest, "more case")}`));
    if (this.shown.length === 0) this.list.append(h("p.notice", {}, "No case matches."));
    this.mark(this.#current);
  }
}
