const RETRY_MILLISECONDS = 3000;
const STALE_MILLISECONDS = 4000;
const SILENT_MILLISECONDS = 10000; // the door sends something every second, so by then the stream is dead

function mark([x, y, width, height], kind) {
  const element = Object.assign(document.createElement("div"), { className: `mark ${kind}` });
  Object.assign(element.style, { left: `${x * 100}%`, top: `${y * 100}%`, width: `${width * 100}%`, height: `${height * 100}%` });
  return element;
}

function faceMark({ box, name, held, flag, covered }) {
  const element = mark(box, `${name ? "known" : ""} ${flag ? "flagged" : ""}`);
  const lines = [name, held && "Photo?", flag && `⚑ ${flag}`, covered.length && `covered: ${covered.join(", ")}`].filter(Boolean);
  if (lines.length) element.append(Object.assign(document.createElement("span"), { textContent: lines.join("\n") }));
  return element;
}

// A label hangs under its face, but is moved as far as it takes to stay on the picture.
function keepLabelsInside(marks) {
  const edge = marks.getBoundingClientRect();
  for (const label of marks.querySelectorAll("span")) {
    label.style.maxWidth = `${edge.width}px`;
    const [box, face] = [label, label.parentElement].map((element) => element.getBoundingClientRect());
    const top = box.bottom > edge.bottom ? face.top - box.height - (box.top - face.bottom) : box.top;
    const x = Math.max(Math.min(box.left, edge.right - box.width), edge.left);
    const y = Math.max(Math.min(top, edge.bottom - box.height), edge.top);
    label.style.transform = `translate(${x - box.left}px, ${y - box.top}px)`;
  }
}

// The stream is open only while the view can be seen, since the door works for each viewer.
export function watch(view) {
  const [picture, tint, marks, trouble] = [".picture", ".tint", ".marks", ".trouble"].map((name) => view.querySelector(name));
  const holder = view.closest("details");
  let stream, fault, openedAt;
  let [heardAt, shownAt] = [Date.now(), Date.now()];

  function say(words) {
    trouble.hidden = !words;
    if (trouble.textContent !== (words ?? "")) trouble.textContent = words ?? ""; // or a screen reader repeats it
  }

  function show(event) {
    const news = JSON.parse(event.data);
    [heardAt, fault] = [Date.now(), news.last_error];
    if (!news.picture) return fault && say(fault);
    shownAt = heardAt;
    picture.src = news.picture;
    if (tint && news.tint) Object.assign(tint, { src: news.tint, hidden: false });
    const ovals = tint ? (news.ovals ?? []) : [];
    marks.replaceChildren(...ovals.map((box) => mark(box, "oval")), ...news.faces.map(faceMark));
    keepLabelsInside(marks);
    say(fault);
  }

  // A door that hangs or loses power closes no connection, so only the silence tells.
  function judge() {
    if (!view.isConnected) return stream?.close(); // a form's answer has taken its place
    if (Date.now() - shownAt < STALE_MILLISECONDS) return;
    marks.replaceChildren();
    if (!stream || stream.readyState === EventSource.CLOSED || Date.now() - openedAt < STALE_MILLISECONDS) return; // `connect` has spoken
    const silence = Date.now() - heardAt;
    say(silence > STALE_MILLISECONDS ? "This picture is out of date: the door does not answer." : (fault ?? "This picture is out of date."));
    if (silence > SILENT_MILLISECONDS && Date.now() - openedAt > SILENT_MILLISECONDS) connect();
  }

  function connect() {
    stream?.close();
    say(trouble.textContent || "Connecting to the camera…");
    if (document.hidden || !view.isConnected || (holder && !holder.open)) return;
    openedAt = Date.now();
    const opened = (stream = new EventSource(view.dataset.live));
    let failures = 0;
    opened.onopen = () => (failures = 0);
    opened.onmessage = show;
    opened.onerror = () => {
      if (opened.readyState !== EventSource.CLOSED && !failures++) return; // each stream ends after a while, and is renewed
      opened.close();
      say("No live view just now: the door is out of reach, or too many are watching.");
      setTimeout(connect, RETRY_MILLISECONDS);
    };
  }

  document.addEventListener("visibilitychange", connect);
  holder?.addEventListener("toggle", connect);
  setInterval(judge, 500);
  connect();
}

// The face is shown and then sent as an upload, so what is enrolled is exactly what was checked.
export function takePhotos(holder) {
  const [taken, refused] = [".taken", ".refused"].map((name) => holder.querySelector(name));
  const field = holder.closest("form").elements.photos;
  holder.querySelector(".take").addEventListener("click", async () => {
    if (!taken.hidden) field.value = ""; // or a refusal would leave the last photo to be enrolled
    taken.hidden = refused.hidden = true;
    const response = await fetch(holder.dataset.camera).catch(() => null);
    if (!response?.ok) {
      const words = response?.status === 409 ? await response.text() : "The camera gives no picture just now.";
      return Object.assign(refused, { textContent: words, hidden: false });
    }
    const files = new DataTransfer();
    files.items.add(new File([await response.blob()], "camera.jpg", { type: "image/jpeg" }));
    field.files = files.files;
    taken.querySelector("img").src = URL.createObjectURL(field.files[0]);
    taken.hidden = false;
  });
  field.addEventListener("change", () => (taken.hidden = refused.hidden = true));
}
