import { takePhotos, watch } from "./live.js";
import { drawZone } from "./zone.js";

const REFRESH_MILLISECONDS = 3000;

function keepFresh(part) {
  let last;
  async function refresh() {
    try {
      // Replacing the part would take the keyboard's place in it away.
      if (!document.hidden && !part.contains(document.activeElement)) {
        const response = await fetch(part.dataset.refresh);
        if (response.status === 401) return location.reload();
        const html = await response.text();
        if (response.ok && html !== last) show(part, (last = html));
        document.querySelector(".offline")?.remove();
      }
    } catch {
      sayOffline();
    }
    setTimeout(refresh, REFRESH_MILLISECONDS);
  }
  setTimeout(refresh, REFRESH_MILLISECONDS);
}

// Only the sections that changed, so that pictures are not fetched again.
function show(part, html) {
  const fresh = [...Object.assign(document.createElement("template"), { innerHTML: html }).content.children];
  if (fresh.length !== part.children.length) return part.replaceChildren(...fresh);
  fresh.forEach((section, index) => section.isEqualNode(part.children[index]) || part.children[index].replaceWith(section));
}

function sayOffline() {
  if (document.querySelector(".offline")) return;
  const words = "Fanlight does not answer, so this page is out of date.";
  document.querySelector("main").prepend(Object.assign(document.createElement("p"), { className: "note bad offline", role: "alert", textContent: words }));
}

document.querySelectorAll("[data-refresh]").forEach(keepFresh);
document.querySelectorAll("[data-live]").forEach(watch);
document.querySelectorAll("[data-camera]").forEach(takePhotos);
document.querySelectorAll("[data-zone]").forEach(drawZone);
document.addEventListener("submit", (event) => {
  if (event.target.dataset.ask && !confirm(event.target.dataset.ask)) event.preventDefault();
});
