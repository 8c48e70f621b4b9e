// Reads what src/html/curves.hpp writes.

import { lastAtMost, lerp } from "./numbers.js";

export const readPart = (id) => JSON.parse(document.getElementById(id).textContent);

/** Points of `size` coordinates, from the steps between them. */
export function pointsFrom(steps, size = 2, unit = 0.01) {
  const points = [];
  const sum = new Array(size).fill(0);
  for (let start = 0; start < steps.length; start += size) {
    for (let axis = 0; axis < size; axis++) sum[axis] += steps[start + axis];
    points.push(sum.map((whole) => whole * unit));
  }
  return points;
}

/** A value for each Frame, with gaps. */
export class Series {
  constructor([unit, stretches]) {
    /** Lists of [frame, value]. */
    this.stretches = stretches.map((steps) =>
      pointsFrom(steps, 2, 1).map(([at, whole]) => [at, whole * unit]),
    );
    this.frames = this.stretches.flat().map(([frame]) => frame);
    this.values = this.stretches.flat().map(([, value]) => value);
    this.ends = new Set(this.stretches.map((stretch) => stretch.at(-1)[0]));
  }

  /** Between Frames too. Undefined in a gap. */
  at(frame) {
    const knot = lastAtMost(this.frames, frame);
    if (knot < 0) return undefined;
    const [from, to] = [this.frames[knot], this.frames[knot + 1]];
    if (this.ends.has(from)) return frame - from < 0.5 ? this.values[knot] : undefined;
    return lerp(this.values[knot], this.values[knot + 1], (frame - from) / (to - from));
  }
}
