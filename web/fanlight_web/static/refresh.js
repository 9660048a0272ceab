const REFRESH_MILLISECONDS = 2000;
const STALE_MILLISECONDS = 6000;
const TIMEOUT_MILLISECONDS = 15000; // a machine that has hung or lost power never refuses a request
const CONTROLS = "a, button, input, select, textarea, summary";

// Fetches a part of the page again and again. Whenever it has not come for some seconds, the page says so.
export function keepFresh(part) {
  let [last, freshAt, isAsking] = [null, Date.now(), false];

  async function refresh() {
    if (document.hidden || isAsking || !part.isConnected) return;
    const askedAt = Date.now();
    isAsking = true;
    try {
      const response = await fetch(part.dataset.refresh, { signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS) });
      if (response.status === 401) return location.reload();
      if (!response.ok) return;
      const html = await response.text();
      if (html !== last) show(part, (last = html));
      if (part.querySelector("[data-reload]")) return location.reload(); // what it was watching is over
      freshAt = askedAt;
      judge();
    } catch {
      // `judge` will say that the part is old.
    } finally {
      isAsking = false;
    }
  }

  function judge() {
    part.classList.toggle("stale", Date.now() - freshAt > STALE_MILLISECONDS);
    sayIfStale();
  }

  setInterval(refresh, REFRESH_MILLISECONDS);
  setInterval(judge, 500);
  document.addEventListener("visibilitychange", () => {
    judge();
    refresh();
  });
}

// Only the sections that changed are replaced, so that pictures are not fetched again.
function show(part, html) {
  const fresh = [...Object.assign(document.createElement("template"), { innerHTML: html }).content.children];
  const focused = document.activeElement;
  const holder = [...part.children].findIndex((section) => section.contains(focused));
  if (fresh.length !== part.children.length) part.replaceChildren(...fresh);
  else fresh.forEach((section, index) => section.isEqualNode(part.children[index]) || part.children[index].replaceWith(section));
  if (!focused.isConnected) refocus(focused, part.children[holder] ?? part);
}

// The keyboard keeps its place: on the same control if that is still there, or else on its section.
function refocus(old, section) {
  const twin = [...section.querySelectorAll(CONTROLS)].find((control) => control.isEqualNode(old));
  (twin ?? Object.assign(section, { tabIndex: -1 })).focus({ preventScroll: true });
}

function sayIfStale() {
  const note = document.querySelector(".offline");
  if (!document.querySelector(".stale")) return note?.remove();
  if (note) return;
  const words = "Fanlight does not answer, so this page is out of date.";
  document.querySelector("main").prepend(Object.assign(document.createElement("p"), { className: "note bad offline", role: "alert", textContent: words }));
}
