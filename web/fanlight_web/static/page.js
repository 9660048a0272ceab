import { drawLine } from "./line.js";
import { takePhotos, watch } from "./live.js";
import { keepFresh } from "./refresh.js";
import { drawZone } from "./zone.js";

document.querySelectorAll("[data-refresh]").forEach(keepFresh);
document.querySelectorAll("[data-live]").forEach(watch);
document.querySelectorAll("[data-camera]").forEach(takePhotos);
document.querySelectorAll("[data-zone]").forEach(drawZone);
document.querySelectorAll("[data-line]").forEach(drawLine);
document.addEventListener("submit", (event) => {
  if (event.target.dataset.ask && !confirm(event.target.dataset.ask)) event.preventDefault();
});
