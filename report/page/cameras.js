// The pictures that src/html/pictures.cpp renders.

import { card, h } from "./dom.js";
import { counted, seconds } from "./numbers.js";

const CONVERSIONS = {
  depth: "logarithmic depth",
  semantic: "semantic palette",
  instance: "semantic palette",
};

function pictureFigure(picture, player) {
  const { actor, sensor, type, earlier, width, height, reduction, png } = picture;
  const time = picture.time - picture.offset;
  const name = `${player.runs.length > 1 ? `${player.runs[picture.run].name}: ` : ""}${actor}, ${sensor}`;
  const facts = [
    `${type}, ${width} × ${height}`,
    CONVERSIONS[type],
    reduction > 1 && `reduced to 1/${reduction}`,
  ].filter(Boolean);
  return h(
    earlier ? "figure.earlier" : "figure",
    {},
    h("img", { src: `data:image/png;base64,${png}`, alt: `${name} at ${seconds(time)}` }),
    h(
      "figcaption",
      {},
      h("b", {}, name),
      h("button.link", { onclick: () => player.seek(time) }, seconds(time)),
      h("small", {}, facts.join(", ")),
    ),
  );
}

/** What a case's cameras saw, and which of their pictures the page lacks. */
export function camerasCard({ pictures, picturesLeftOut, camerasLeftOut, problem }, player) {
  const lacks = [
    problem && `There is no picture: ${problem}.`,
    picturesLeftOut > 0 &&
      `The report had no room for ${counted(picturesLeftOut, "picture")}. Run the case alone with --html for all.`,
    camerasLeftOut > 0 &&
      `Left out: ${counted(camerasLeftOut, "more camera")}, which roadtest render can show.`,
  ].filter(Boolean);
  const figures = pictures.map((picture) => pictureFigure(picture, player));
  return card(
    "cameras",
    "What the cameras saw",
    figures.length > 0 && h("div.pictures", {}, figures),
    lacks.length > 0 && h("p.notice", {}, lacks.join(" ")),
  );
}
