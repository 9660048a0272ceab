import { handle } from "./handle.js";

const FIRST_LINE = [[0.2, 0.5], [0.8, 0.5]];

// The entry line is drawn on the zone's picture, with its inner side tinted.
export function drawLine(form) {
  const [view, handles, shade] = [".view", ".ends", ".inside"].map((name) => document.querySelector(name));
  let ends = JSON.parse(form.elements.line.value);

  function draw() {
    form.elements.line.value = JSON.stringify(ends);
    const [[x, y], [toX, toY]] = ends;
    const far = 3 / (Math.hypot(toX - x, toY - y) || 1); // beyond the picture, from anywhere in it
    const [across, down] = [(toX - x) * far, (toY - y) * far];
    shade.setAttribute("d", `M${x - across},${y - down} l${2 * across},${2 * down} l${-down},${across} l${-2 * across},${-2 * down}Z`);
  }

  function show(line) {
    ends = line;
    form.querySelectorAll(".add, .save, .swap").forEach((button) => (button.hidden = button.matches(".add") === Boolean(ends)));
    if (!ends) return;
    handles.replaceChildren(...ends.map((_, index) => handle(view, `End ${index + 1} of the line`, () => ends[index], (place) => {
      ends[index] = place;
      draw();
    })));
    draw();
  }

  form.querySelector(".add").onclick = () => {
    show(FIRST_LINE);
    handles.firstChild.focus();
  };
  form.querySelector(".swap").onclick = () => show(ends.reverse());
  show(ends);
}
