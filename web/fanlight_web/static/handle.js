const STEPS = { ArrowLeft: [-0.01, 0], ArrowRight: [0.01, 0], ArrowUp: [0, -0.01], ArrowDown: [0, 0.01] };

// A button on the live view that is dragged, or moved with the arrow keys. Its place is [x, y], each from 0 to 1.
export function handle(view, label, getPlace, setPlace) {
  const button = Object.assign(document.createElement("button"), { type: "button", ariaLabel: label });

  function draw() {
    const [x, y] = getPlace();
    Object.assign(button.style, { left: `${x * 100}%`, top: `${y * 100}%` });
  }

  function move(place) {
    setPlace(place.map((share) => Math.round(Math.min(Math.max(share, 0), 1) * 1000) / 1000));
    draw();
  }

  button.onpointerdown = (event) => {
    button.setPointerCapture(event.pointerId);
    button.focus({ preventScroll: true }); // a dragging finger gives it no focus
  };
  button.onpointermove = (event) => {
    const { left, top, width, height } = view.getBoundingClientRect();
    if (button.hasPointerCapture(event.pointerId)) move([(event.clientX - left) / width, (event.clientY - top) / height]);
  };
  button.onkeydown = (event) => {
    if (!STEPS[event.key]) return;
    event.preventDefault();
    move(getPlace().map((share, axis) => share + STEPS[event.key][axis] * (event.shiftKey ? 10 : 1)));
  };
  draw();
  return button;
}
