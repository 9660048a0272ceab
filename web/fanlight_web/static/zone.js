import { handle } from "./handle.js";

const MAX_CORNERS = 24;

// Add and Remove act on the chosen corner: the one that was last touched or focused, which is marked.
export function drawZone(form) {
  const [view, handles, shade] = [".view", ".corners", ".zone path"].map((name) => form.querySelector(name));
  const corners = JSON.parse(form.elements.zone.value);
  let chosen;

  function draw() {
    form.elements.zone.value = JSON.stringify(corners);
    shade.setAttribute("d", `M0,0H1V1H0Z M${corners.join(" ")}Z`);
  }

  function choose(index) {
    chosen = index;
    [...handles.children].forEach((button, at) => (button.ariaCurrent = at === chosen ? "true" : null));
  }

  function cornerHandle(_, index) {
    const button = handle(view, `Corner ${index + 1}`, () => corners[index], (place) => {
      corners[index] = place;
      draw();
    });
    button.onfocus = () => choose(index);
    return button;
  }

  function rebuild(index) {
    handles.replaceChildren(...corners.map(cornerHandle));
    choose(index);
    draw();
  }

  form.querySelector(".more").onclick = () => {
    if (corners.length >= MAX_CORNERS) return;
    const [from, to] = [corners[chosen], corners[(chosen + 1) % corners.length]];
    corners.splice(chosen + 1, 0, from.map((share, axis) => (share + to[axis]) / 2));
    rebuild(chosen + 1);
    handles.children[chosen].focus();
  };
  form.querySelector(".fewer").onclick = () => {
    if (corners.length <= 3) return;
    corners.splice(chosen, 1);
    rebuild(Math.max(chosen - 1, 0));
  };
  rebuild(corners.length - 1);
}
