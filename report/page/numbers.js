export const clamp = (value, least, most) => Math.min(most, Math.max(least, value));
export const lerp = (from, to, fraction) => from + (to - from) * fraction;
export const percent = (fraction) => `${(100 * fraction).toFixed(3)}%`;
export const seconds = (time) => `${time.toFixed(2)} s`;
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** Formats a number with at most `digits` significant digits. */
export const rounded = (value, digits = 4) => String(Number(value.toPrecision(digits)));

/** The index of the last of the ascending numbers that is at most `value`, or -1. */
export function lastAtMost(numbers, value) {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (numbers[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** The minimum and maximum of the finite numbers. */
export function extent(numbers) {
  let [least, most] = [Infinity, -Infinity];
  for (const number of numbers) {
    if (Number.isFinite(number)) [least, most] = [Math.min(least, number), Math.max(most, number)];
  }
  return [least, most];
}

export function boundsOf(points) {
  const [left, right] = extent(points.map((point) => point[0]));
  const [top, bottom] = extent(points.map((point) => point[1]));
  return { left, top, right, bottom };
}

/** About `count` round numbers from `least` to `most`, for an axis's ticks. */
export function roundTicks(least, most, count) {
  const rough = (most - least) / count;
  if (!(rough > 0)) return [least];
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * ([1, 2, 5].find((factor) => factor * decade >= rough) ?? 10);
  const first = Math.ceil(least / step - 1e-9);
  return Array.from({ length: Math.floor(most / step + 1e-9) - first + 1 }, (_, i) => (first + i) * step);
}
