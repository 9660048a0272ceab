const [state, picture, faces, summary] = ["state", "picture", "faces", "summary"].map((id) =>
  document.getElementById(id),
);

function report(text, good) {
  if (state.textContent !== text) state.textContent = text; // or a screen reader would repeat it
  state.classList.toggle("good", good);
  if (!good) {
    picture.hidden = true;
    faces.replaceChildren();
  }
}

function outline({ box, name }) {
  const face = document.createElement("div");
  const [left, top, width, height] = box.map((share) => `${share * 100}%`);
  Object.assign(face.style, { left, top, width, height });
  face.className = name ? "face named" : "face";
  face.appendChild(document.createElement("bdi")).textContent = name;
  return face;
}

async function showView(response) {
  const view = await response.json();
  if (!view.picture) return report("The camera gives no picture", false);
  picture.src = view.picture;
  picture.hidden = false;
  faces.replaceChildren(...view.faces.map(outline));
  report("Watching", true);
}

let shownSummary;

async function showSummary(response) {
  const html = await response.text(); // escaped by the server's template
  if (html !== shownSummary) summary.innerHTML = shownSummary = html;
}

// A hidden tab asks for nothing, so it costs the door nothing.
async function poll(address, show, milliseconds) {
  for (;;) {
    let pause = milliseconds;
    try {
      if (!document.hidden) {
        const response = await fetch(address);
        if (!response.ok) throw new Error(response.statusText);
        await show(response);
      }
    } catch {
      report("Fanlight does not answer", false);
      pause = 2000;
    }
    await new Promise((resume) => setTimeout(resume, pause));
  }
}

poll("view", showView, 90);
poll("summary", showSummary, 1000);
