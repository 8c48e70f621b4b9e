import { dropdown, h } from "./dom.js";
import { percent, seconds } from "./numbers.js";

const RATES = [0.1, 0.25, 0.5, 1, 2, 4, 10];

/** The playback buttons, and a timeline with a mark for each event and each failure. */
export function playbackControls(player, timeline) {
  const button = (name, title, onclick, label) =>
    h(`button.${name}`, { title, "aria-label": title, onclick }, label);
  const play = button("play", "Play or pause (Space)", () => player.toggle());
  const clock = h("output.clock");
  const slider = h("input.scrub", {
    type: "range",
    "aria-label": "Time",
    min: player.start,
    max: player.end,
    step: "any",
    oninput: ({ target }) => player.seek(target.valueAsNumber),
  });
  const marks = timeline.map(({ time, text, tone }) =>
    h(`span.${tone}`, {
      style: `left: ${percent(player.fraction(time))}`,
      title: `${seconds(time)}: ${text}`,
      onclick: () => player.seek(time),
    }),
  );
  const rates = RATES.map((rate) => `${rate}×`);

  player.watch(() => {
    const [run] = player.runs;
    play.classList.toggle("playing", player.playing);
    slider.value = player.time;
    slider.setAttribute("aria-valuetext", seconds(player.time));
    clock.replaceChildren(
      seconds(player.time),
      h("small", {}, `tick ${Math.round(run.ticks.at(run.frameAt(player.time)))}`),
    );
  });
  return h(
    "div.playback",
    {},
    button("back", "Step back (←)", () => player.step(-1), "‹"),
    play,
    button("forward", "Step forward (→)", () => player.step(1), "›"),
    h("div.timeline", {}, h("div.marks", {}, marks), slider),
    clock,
    dropdown("Speed of play", rates, RATES.indexOf(1), (index) => {
      player.rate = RATES[index];
    }),
  );
}
