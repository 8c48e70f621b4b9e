// Decodes the curves that src/html/curves.hpp encodes.

import { lastAtMost, lerp } from "./numbers.js";

export const readBlock = (id) => JSON.parse(document.getElementById(id).textContent);

/** Decodes delta-encoded points of `size` coordinates each. */
export function pointsFrom(steps, size = 2, unit = 0.01) {
  const points = [];
  const sum = new Array(size).fill(0);
  for (let start = 0; start < steps.length; start += size) {
    for (let axis = 0; axis < size; axis++) sum[axis] += steps[start + axis];
    points.push(sum.map((whole) => whole * unit));
  }
  return points;
}

/** A piecewise-linear function of the frame index, which may have gaps. */
export class Series {
  constructor([unit, stretches]) {
    /** One list of [frame, value] knots for each stretch between gaps. */
    this.stretches = stretches.map((steps) =>
      pointsFrom(steps, 2, 1).map(([at, whole]) => [at, whole * unit]),
    );
    this.frames = this.stretches.flat().map(([frame]) => frame);
    this.values = this.stretches.flat().map(([, value]) => value);
    this.ends = new Set(this.stretches.map((stretch) => stretch.at(-1)[0]));
  }

  /** The value at a possibly fractional frame index. Undefined in a gap. */
  at(frame) {
    const knot = lastAtMost(this.frames, frame);
    if (knot < 0) return undefined;
    const [from, to] = [this.frames[knot], this.frames[knot + 1]];
    if (this.ends.has(from)) return frame - from < 0.5 ? this.values[knot] : undefined;
    return lerp(this.values[knot], this.values[knot + 1], (frame - from) / (to - from));
  }
}
