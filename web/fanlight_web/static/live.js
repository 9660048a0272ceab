const RETRY_MILLISECONDS = 3000;

function mark([x, y, width, height], kind) {
  const element = Object.assign(document.createElement("div"), { className: `mark ${kind}` });
  Object.assign(element.style, { left: `${x * 100}%`, top: `${y * 100}%`, width: `${width * 100}%`, height: `${height * 100}%` });
  return element;
}

function faceMark({ box, name, flag, covered }) {
  const element = mark(box, `${name ? "known" : ""} ${flag ? "flagged" : ""}`);
  const lines = [name, flag && `⚑ ${flag}`, covered.length && `covered: ${covered.join(", ")}`].filter(Boolean);
  if (lines.length) element.append(Object.assign(document.createElement("span"), { textContent: lines.join("\n") }));
  return element;
}

// The stream is open only while the view can be seen, since the door works for each viewer.
export function watch(view) {
  const [picture, tint, marks, trouble] = [".picture", ".tint", ".marks", ".trouble"].map((name) => view.querySelector(name));
  const holder = view.closest("details");
  let stream;

  function say(words) {
    trouble.hidden = !words;
    trouble.textContent = words ?? "";
  }

  function show(event) {
    const news = JSON.parse(event.data);
    if (!news.picture) return news.last_error && say(news.last_error);
    picture.src = news.picture;
    if (tint && news.tint) Object.assign(tint, { src: news.tint, hidden: false });
    const ovals = tint ? (news.ovals ?? []) : [];
    marks.replaceChildren(...ovals.map((box) => mark(box, "oval")), ...news.faces.map(faceMark));
    say(null);
  }

  function connect() {
    stream?.close();
    if (document.hidden || (holder && !holder.open)) return;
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
