// DOM helpers. The page builds all its elements with these, so that no text is ever parsed as markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(child);
  }
  return element;
}

/**
 * Creates an element, as in `h("li.failed", {title}, …children)`. An `on…` attribute adds a listener, and
 * false children are left out.
 */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return filled(element, attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function card(kind, title, ...children) {
  return h(`section.card.${kind}`, {}, h("h2", {}, title), children);
}

export function statusMark(status) {
  const marks = { passed: "✓", failed: "✕", error: "!", skipped: "–", unexercised: "○", unjudged: "•" };
  const label = status === "unexercised" ? "not exercised" : status;
  return h(`span.mark.${status}`, { role: "img", "aria-label": label }, marks[status]);
}

/** A drop-down list of `labels`. `onChange` gets the selected index. */
export function dropdown(name, labels, chosen, onChange) {
  return h(
    "select",
    { "aria-label": name, onchange: (event) => onChange(event.target.selectedIndex) },
    labels.map((label, index) => h("option", { selected: index === chosen }, label)),
  );
}

/** Text with a copy button. If the browser denies clipboard access, the button only selects the text. */
export function copyable(text) {
  const code = h("code", {}, text);
  const copy = async ({ target }) => {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(text);
      target.textContent = "Copied";
    } catch {
      target.textContent = "Selected";
    }
  };
  return h("div.copyable", {}, code, h("button", { onclick: copy }, "Copy"));
}

/** Scrolls the positioned element `box`, and not the page, to centre `child`. */
export function centreIn(box, child) {
  box.scrollTop = child.offsetTop - (box.clientHeight - child.offsetHeight) / 2;
}
