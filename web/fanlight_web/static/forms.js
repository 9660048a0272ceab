// Asks before a form with data-ask, lets no form go twice for a double tap, and sends one with data-in-place without
// leaving the page: a fault then leaves its photo, ticks and drawing as they are, and success keeps the scroll position.
export const NO_ANSWER = "Fanlight does not answer, or a file has changed since it was chosen. Try again.";
const STUCK_MILLISECONDS = 5000; // a form whose answer is a file, or was cancelled, leaves the page where it is

let tappedAgain = false; // the last click was the second of a double one
const parse = (html) => new DOMParser().parseFromString(html, "text/html");

// The fault that a page reports. A proxy's own error page has only a title.
export function wordsIn(html) {
  const page = parse(html);
  return page.querySelector("main [role=alert]")?.textContent ?? `That did not work: ${page.title || "no reason was given"}.`;
}

export function sayFault(form, words) {
  document.querySelectorAll("main > .note[role], .fault").forEach((note) => note.matches(".offline") || note.remove());
  if (!words) return;
  const note = Object.assign(document.createElement("p"), { className: "note bad fault", role: "alert", textContent: words });
  if (form.matches(".fields, .card")) form.append(note);
  else form.after(note);
  note.scrollIntoView({ block: "nearest" });
}

// A hidden field that holds a drawing has its first value in data-first.
function isEdited(field) {
  if (field.type === "checkbox" || field.type === "radio") return field.checked !== field.defaultChecked;
  return field.value !== (field.dataset.first ?? field.defaultValue);
}

// What was typed, ticked, chosen or drawn in the page's other forms goes into the fresh page.
function carryOver(old, main) {
  const address = (field) => [field.form.getAttribute("action"), field.name, field.matches("[type=checkbox], [type=radio]") && field.value].join();
  const twin = [...main.querySelectorAll("input, textarea")].find((field) => field.form && address(field) === address(old));
  if (!twin) return;
  if (old.type === "file") twin.files = old.files;
  else Object.assign(twin, { value: old.value, checked: old.checked });
  if (old.dataset.first) twin.dataset.first = old.dataset.first;
}

function show(html, sent, enhance) {
  const [page, old] = [parse(html), document.querySelector("main")];
  const [main, top] = [document.adoptNode(page.querySelector("main")), scrollY];
  const place = [...old.querySelectorAll("li.card")].findIndex((card) => card.contains(sent));
  const edited = [...old.querySelectorAll("input, textarea")].filter((field) => field.form && field.form !== sent && isEdited(field));
  edited.forEach((field) => carryOver(field, main));
  old.replaceWith(main);
  document.title = page.title;
  enhance(main);
  const notes = [...main.querySelectorAll(":scope > [role=status]")];
  const stays = notes.length === 1 && !notes[0].matches(".bad"); // a single piece of good news needs no trip to the top
  if (stays) notes[0].classList.add("toast");
  scrollTo(0, stays || !notes.length ? top : 0);
  const focused = (stays && main.querySelectorAll("li.card")[place]) || notes[0] || main.querySelector("h1");
  Object.assign(focused, { tabIndex: -1 }).focus({ preventScroll: true });
}

async function sendInPlace(form, submitter, enhance) {
  const body = new FormData(form, submitter);
  form.ariaBusy = "true";
  try {
    let response = await fetch(form.getAttribute("action") ?? location.href, { method: "POST", body, headers: { "X-In-Place": "yes" } });
    if (response.status === 204) {
      const next = new URL(response.headers.get("Location"), location.href);
      if (next.pathname !== location.pathname) return location.assign(next);
      response = await fetch(next);
    }
    const html = await response.text();
    if (response.ok) show(html, form, enhance);
    else {
      sayFault(form, wordsIn(html));
      // A fault may bring a question with it.
      for (const part of form.querySelectorAll("[data-with-fault]")) {
        const fresh = parse(html).getElementById(part.id);
        if (fresh && !fresh.isEqualNode(part)) part.replaceWith(fresh);
      }
    }
  } catch {
    sayFault(form, NO_ANSWER);
  }
  form.ariaBusy = null;
}

// `enhance` brings the scripts of a fresh part of the page to life.
export function watchForms(enhance) {
  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (event.defaultPrevented || form.method !== "post") return; // another script sends it
    // After a quick answer, the second tap would land on whatever has moved under the finger.
    if (form.ariaBusy || tappedAgain) return event.preventDefault();
    const question = event.submitter?.dataset.ask ?? form.dataset.ask;
    if (question && !confirm(question)) return event.preventDefault();
    if ("inPlace" in form.dataset) {
      event.preventDefault();
      sendInPlace(form, event.submitter, enhance);
    } else {
      form.ariaBusy = "true";
      setTimeout(() => (form.ariaBusy = null), STUCK_MILLISECONDS);
    }
  });
  document.addEventListener("click", (event) => (tappedAgain = event.detail > 1), true);
  document.addEventListener("keydown", () => (tappedAgain = false), true);
  window.addEventListener("pageshow", () => document.querySelectorAll("form").forEach((form) => (form.ariaBusy = null)));
}
