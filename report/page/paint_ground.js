import { INK } from "./brush.js";
import { lerp } from "./numbers.js";

// In pixels to a metre, the least scale at which each is drawn.
const MARKS_FROM = 1.2;
const DETAILS_FROM = 4;

const SURFACES = ["verge", "sidewalk", "shoulder", "road"];
const VERGES = new Set(["none", "median", "border", "other", "rail"]);

function surfaceOf(lane) {
  if (lane.isDriving) return "road";
  if (lane.type === "sidewalk" || lane.type === "curb") return "sidewalk";
  return VERGES.has(lane.type) ? "verge" : "shoulder";
}

function paintMarks(brush, lane) {
  const { scale } = brush.camera;
  for (const { side, from, to, pattern, isYellow } of lane.marks) {
    [...pattern].forEach((kind, index) => {
      const line = lane.edge(side, from, to, 0.26 * (index - (pattern.length - 1) / 2));
      const dash = kind === "b" ? [3 * scale, 3 * scale] : [];
      brush.stroke([line], isYellow ? INK.yellow : INK.paint, brush.size(0.12, 0.5), dash);
    });
  }
}

/** Chevrons in the direction of travel. */
function arrowsOn(lane) {
  const spacing = 25;
  const [first, last] = [lane.stations[0], lane.stations.at(-1)];
  const count = lane.isDriving && !lane.inJunction ? Math.round((last - first) / spacing) : 0;
  const across = ({ left, right }, share) => [lerp(left[0], right[0], share), lerp(left[1], right[1], share)];
  return Array.from({ length: count }, (_, index) => {
    const s = lerp(first, last, (index + 0.5) / count);
    const [tail, tip] = [lane.rungAt(s), lane.rungAt(s + 0.7 * lane.direction)];
    return [across(tail, 0.36), across(tip, 0.5), across(tail, 0.64)];
  });
}

function paintLevel(brush, lanes) {
  for (const surface of SURFACES) {
    // The edge covers the hairline between neighbours.
    for (const lane of lanes)
      if (surfaceOf(lane) === surface) brush.fill(lane.outline, INK[surface], INK[surface]);
  }
  if (brush.camera.scale < MARKS_FROM) return;
  for (const lane of lanes) paintMarks(brush, lane);
  if (brush.camera.scale >= DETAILS_FROM)
    brush.stroke(lanes.flatMap(arrowsOn), INK.faint, brush.size(0.15, 1));
}

/** Stripes across the line between the middles of its ends. */
function paintCrosswalk(brush, outline) {
  const { context, camera } = brush;
  const sides = outline.map((corner, index) => [outline.at(index - 1), corner]);
  const length = ([from, to]) => Math.hypot(to[0] - from[0], to[1] - from[1]);
  const longest = sides.reduce((a, b) => (length(b) > length(a) ? b : a));
  const beyond = (share) => [0, 1].map((axis) => lerp(longest[0][axis], longest[1][axis], share));
  context.save();
  brush.fill(outline, "#ffffff10");
  context.clip();
  const stripe = 0.5 * camera.scale;
  brush.stroke([[beyond(-2), beyond(3)]], "#dfe3e8a0", 4 * length(longest) * camera.scale, [stripe, stripe]);
  context.restore();
}

function paintSignal(brush, { id, face, at }, state) {
  const radius = brush.size(0.55, 7);
  if (face === "light") {
    brush.disc(at, brush.size(0.45, 4), INK[state], INK.land, 2);
  } else if (face === "stop" || face === "yield") {
    brush.disc(
      at,
      radius,
      face === "stop" ? "#d63333" : INK.white,
      face === "stop" ? INK.white : "#d63333",
      1.5,
    );
    brush.text(at, face === "stop" ? "S" : "▽", face === "stop" ? INK.white : "#d63333", {
      size: radius * 1.2,
    });
  } else {
    brush.disc(at, radius * 1.2, INK.white, "#d63333", radius / 4);
    brush.text(at, face, INK.land, { size: radius });
  }
  if (brush.camera.scale >= 2 * DETAILS_FROM) brush.text(at, id, INK.paint, { size: 10, rise: -radius - 9 });
}

/** `lightOf` gives a signal's state by its index. */
export function paintGround(brush, ground, lightOf) {
  const { left, top, right, bottom } = brush.camera.bounds;
  const reach = 50;
  const isNear = ([x, y]) => x > left - reach && x < right + reach && y > top - reach && y < bottom + reach;
  brush.context.fillStyle = INK.land;
  brush.context.fillRect(0, 0, brush.camera.width, brush.camera.height);

  const lanes = ground.lanesIn(brush.camera.bounds);
  for (const level of [...new Set(lanes.map((lane) => lane.level))].sort((a, b) => a - b)) {
    paintLevel(
      brush,
      lanes.filter((lane) => lane.level === level),
    );
  }
  for (const outline of ground.objects) if (outline.some(isNear)) brush.fill(outline, INK.object);
  if (brush.camera.scale < MARKS_FROM) return;
  for (const outline of ground.crosswalks) if (outline.some(isNear)) paintCrosswalk(brush, outline);
  for (const { signal, ends } of ground.lines.filter((line) => isNear(line.ends[0]))) {
    const state = lightOf(signal);
    brush.stroke([ends], state === "off" ? INK.paint : INK[state], brush.size(0.35, 2));
  }
  for (const signal of ground.signals)
    if (isNear(signal.at)) paintSignal(brush, signal, lightOf(signal.index));
}
