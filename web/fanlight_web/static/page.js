import { watchForms } from "./forms.js";
import { drawLine } from "./line.js";
import { takePhotos, watch } from "./live.js";
import { keepFresh } from "./refresh.js";
import { drawZone } from "./zone.js";

function enhance(part) {
  part.querySelectorAll("[data-refresh]").forEach(keepFresh);
  part.querySelectorAll("[data-live]").forEach(watch);
  part.querySelectorAll("[data-camera]").forEach(takePhotos);
  part.querySelectorAll("[data-zone]").forEach(drawZone);
  part.querySelectorAll("[data-line]").forEach(drawLine);
  part.querySelectorAll("[name=zone], [name=line]").forEach((drawing) => (drawing.dataset.first ??= drawing.value));
}

enhance(document);
watchForms(enhance);
