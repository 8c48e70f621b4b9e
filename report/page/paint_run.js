import { INK } from "./brush.js";

const MOST_LABELS = 8;

/** From an actor's own axes, in halves of its length and width, to the map's. */
function placer({ x, y, yaw }, { halfLength, halfWidth, ahead, aside }, growth = 1) {
  const [cos, sin] = [Math.cos(yaw), Math.sin(yaw)];
  return ([along, across]) => {
    const [forward, right] = [ahead + along * halfLength * growth, aside + across * halfWidth * growth];
    return [x + forward * cos - right * sin, y + forward * sin + right * cos];
  };
}

// biome-ignore format: corners read best in a row
const SHAPES = {
  box: [[1, -1], [1, 1], [-1, 1], [-1, -1]],
  windscreen: [[0.5, -0.8], [0.5, 0.8], [0.2, 0.68], [0.2, -0.68]],
  rearWindow: [[-0.5, -0.66], [-0.5, 0.66], [-0.7, 0.74], [-0.7, -0.74]],
  tail: [[-0.96, -0.9], [-0.96, 0.9]],
};

/** With no `colour`, only its outline. A body that is too small to see is drawn larger. */
function paintBody(brush, { actor, pose, braking }, colour, edge) {
  const { box } = actor;
  if (actor.kind === "walker") {
    const radius = brush.size(Math.max(box.halfLength, box.halfWidth), 3.5);
    const reach = (1.9 * radius) / brush.camera.scale;
    const nose = [pose.x + reach * Math.cos(pose.yaw), pose.y + reach * Math.sin(pose.yaw)];
    brush.stroke([[[pose.x, pose.y], nose]], colour ?? edge, 1.5);
    brush.disc([pose.x, pose.y], radius, colour, edge, colour ? 1 : 2);
    return;
  }
  const place = placer(pose, box, Math.max(1, 3.5 / (box.halfLength * brush.camera.scale)));
  brush.fill(SHAPES.box.map(place), colour, edge, colour ? 1 : 2);
  if (actor.kind !== "vehicle") return;
  brush.fill(SHAPES.windscreen.map(place), colour ? "#10141a90" : edge);
  if (colour) brush.fill(SHAPES.rearWindow.map(place), "#10141a60");
  if (colour && braking) brush.stroke([SHAPES.tail.map(place)], INK.red, brush.size(0.2, 1));
}

function paintPlan(brush, run, actor, time) {
  const plan = run.latest("line", actor, time);
  if (plan) brush.stroke([plan.line], `${INK.chosen}55`, brush.size(actor.kind === "walker" ? 0.5 : 1, 6));
  if (plan?.oracle) brush.stroke([plan.oracle.line], INK.oracle, 2, [7, 7]);
  const goal = run.latest("goal", actor, time)?.goal;
  if (!goal) return;
  brush.disc(goal, 8, undefined, INK.chosen, 2);
  brush.disc(goal, 3, INK.chosen);
}

function sightings(run, time) {
  const frame = run.frameAt(time);
  return run.actors
    .map((actor) => ({ actor, pose: run.pose(actor, time), braking: actor.brake?.at(frame) > 0.05 }))
    .filter(({ pose }) => pose);
}

/** Above each body, but for one that would cover another's. */
function paintLabels(brush, seen, chosen) {
  const isNamed = ({ actor }) => actor.key === chosen || !actor.name.startsWith("traffic.");
  const taken = [];
  for (const { actor, pose } of seen.filter(isNamed).slice(0, MOST_LABELS)) {
    const { halfLength, halfWidth } = actor.box;
    const reach = Math.abs(halfLength * Math.sin(pose.yaw)) + Math.abs(halfWidth * Math.cos(pose.yaw));
    const [x, y] = brush.camera.toScreen([pose.x, pose.y]);
    const isFree = (up) =>
      taken.every((other) => Math.abs(other.x - x) > 60 || Math.abs(other.y - y + up) > 20);
    const rise = [1, -1].map((side) => side * (brush.size(reach, 4) + 16)).find(isFree);
    if (rise === undefined) continue;
    taken.push({ x, y: y - rise });
    const name = actor.role === "hero" ? `${actor.name} (hero)` : actor.name;
    brush.text([pose.x, pose.y], name.slice(0, 40), actor.key === chosen ? INK.chosen : INK.white, {
      rise,
      backed: true,
    });
  }
}

/** The first run's actors are solid, and a second's are outlines over them. */
export function paintRuns(brush, { runs: [run, second], time, chosen, failure }) {
  const lead = run.actor(chosen);
  const twin = second?.actor(chosen);
  if (lead) paintPlan(brush, run, lead, time);
  if (twin) brush.stroke(second.trail(twin), INK.second, 1.5);
  if (lead) brush.stroke(run.trail(lead), INK.chosen, 1.5);

  const scene = failure && run.pose(run.actor(failure.actor), failure.time);
  if (scene) {
    const radius = brush.size(run.actor(failure.actor).box.halfLength + 1.2, 16);
    brush.disc([scene.x, scene.y], radius, `${INK.red}22`, INK.red, 1.5);
  }
  const seen = sightings(run, time);
  for (const one of seen.toReversed()) {
    paintBody(brush, one, one.actor === lead ? INK.chosen : INK[one.actor.kind], INK.land);
  }
  for (const one of second ? sightings(second, time) : []) paintBody(brush, one, undefined, INK.second);
  paintLabels(brush, seen, chosen);
}

/** The actor whose body is at that point of the map, or within a few pixels. */
export function actorAt(run, time, [x, y], scale) {
  const slack = 5 / scale;
  return sightings(run, time).findLast(({ actor: { box }, pose }) => {
    const [cos, sin] = [Math.cos(pose.yaw), Math.sin(pose.yaw)];
    const [dx, dy] = [x - pose.x, y - pose.y];
    return (
      Math.abs(dx * cos + dy * sin - box.ahead) < box.halfLength + slack &&
      Math.abs(dy * cos - dx * sin - box.aside) < box.halfWidth + slack
    );
  })?.actor;
}
