const STEPS = { ArrowLeft: [-0.01, 0], ArrowRight: [0.01, 0], ArrowUp: [0, -0.01], ArrowDown: [0, 0.01] };
const MAX_CORNERS = 24;

export function drawZone(form) {
  const [view, handles, shade] = [".view", ".corners", ".zone path"].map((name) => form.querySelector(name));
  const corners = JSON.parse(form.elements.zone.value);
  let chosen = corners.length - 1;

  function draw() {
    form.elements.zone.value = JSON.stringify(corners);
    shade.setAttribute("d", `M0,0H1V1H0Z M${corners.join(" ")}Z`);
    corners.forEach(([x, y], index) => Object.assign(handles.children[index].style, { left: `${x * 100}%`, top: `${y * 100}%` }));
  }

  function move(index, place) {
    corners[index] = place.map((share) => Math.round(Math.min(Math.max(share, 0), 1) * 1000) / 1000);
    draw();
  }

  function handle(_, index) {
    const button = Object.assign(document.createElement("button"), { type: "button", ariaLabel: `Corner ${index + 1}` });
    button.onfocus = () => (chosen = index);
    button.onpointerdown = (event) => button.setPointerCapture(event.pointerId);
    button.onpointermove = (event) => {
      const { left, top, width, height } = view.getBoundingClientRect();
      if (button.hasPointerCapture(event.pointerId)) move(index, [(event.clientX - left) / width, (event.clientY - top) / height]);
    };
    button.onkeydown = (event) => {
      if (!STEPS[event.key]) return;
      event.preventDefault();
      move(index, corners[index].map((share, axis) => share + STEPS[event.key][axis] * (event.shiftKey ? 10 : 1)));
    };
    return button;
  }

  function rebuild() {
    handles.replaceChildren(...corners.map(handle));
    draw();
  }

  form.querySelector(".more").onclick = () => {
    if (corners.length >= MAX_CORNERS) return;
    const [from, to] = [corners[chosen], corners[(chosen + 1) % corners.length]];
    corners.splice(++chosen, 0, from.map((share, axis) => (share + to[axis]) / 2));
    rebuild();
    handles.children[chosen].focus();
  };
  form.querySelector(".fewer").onclick = () => {
    if (corners.length <= 3) return;
    corners.splice(chosen, 1);
    chosen = Math.max(chosen - 1, 0);
    rebuild();
  };
  rebuild();
}
