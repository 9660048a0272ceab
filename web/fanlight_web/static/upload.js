// Sends an import's files a few at a time, so that a folder of any size goes through and its progress shows.
import { NO_ANSWER, sayFault, wordsIn } from "./forms.js";

const BATCH_FILES = 100;
const BATCH_BYTES = 16e6;
const TRIES = 3; // for a batch whose connection fails; the server keeps a photo that comes twice only once

const form = document.querySelector("[data-upload]");
const [sending, bar] = [".sending", "progress"].map((name) => form.querySelector(name));

// With XMLHttpRequest, since fetch tells nothing of an upload's progress.
function post(url, body, onSent = () => {}) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.upload.onprogress = (event) => onSent(event.loaded);
    request.onload = () => (request.status < 300 ? resolve(request.responseText) : reject(new Error(wordsIn(request.responseText))));
    request.onerror = () => reject(new TypeError(NO_ANSWER));
    request.open("POST", url);
    request.send(body);
  });
}

function* batches(files) {
  let [batch, size] = [[], 0];
  for (const each of files) {
    if (batch.length === BATCH_FILES || (batch.length && size + each.file.size > BATCH_BYTES)) {
      yield batch;
      [batch, size] = [[], 0];
    }
    batch.push(each);
    size += each.file.size;
  }
  if (batch.length) yield batch;
}

function bodyWith(flag, batch = []) {
  const body = new FormData();
  body.set("csrf_token", form.elements.csrf_token.value);
  if (flag) body.set(flag, "yes");
  for (const { field, file, path } of batch) body.append(field, file, path);
  return body;
}

function chosenFiles() {
  const order = new Intl.Collator("en", { numeric: true });
  return ["photos", "folder"]
    .flatMap((field) => [...form.elements[field].files].map((file) => ({ field, file, path: file.webkitRelativePath || file.name })))
    .sort((one, other) => order.compare(one.path, other.path));
}

async function sendPhotos(url, files) {
  const sizeOf = (some) => some.reduce((sum, { file }) => sum + file.size, 0);
  const total = sizeOf(files) || 1;
  let sent = 0;
  for (const batch of batches(files)) {
    const send = (left) =>
      post(url, bodyWith(null, batch), (bytes) => (bar.value = (sent + bytes) / total)).catch((error) => {
        if (left && error instanceof TypeError) return send(left - 1);
        throw error;
      });
    await send(TRIES - 1);
    sent += sizeOf(batch);
  }
  await post(url, bodyWith("last"));
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.ariaBusy) return;
  const [files, body] = [chosenFiles(), new FormData(form)];
  const huge = files.find(({ file }) => file.size > form.dataset.maxBytes - BATCH_BYTES);
  if (huge) return sayFault(form, `${huge.path} is too large: the limit is ${form.dataset.maxBytes / 1e9} GB. Unpack it, and choose the folder.`);
  ["photos", "folder"].forEach((field) => body.delete(field));
  body.set("more", "yes");
  [form.ariaBusy, sending.hidden] = ["true", false];
  sayFault(form, null);
  let page;
  try {
    ({ page } = JSON.parse(await post(form.action, body)));
    await sendPhotos(`${page}/photos`, files);
    location.assign(page);
  } catch (error) {
    sayFault(form, error.message);
    if (page) await post(`${page}/discard`, bodyWith("quietly")).catch(() => {}); // or else it expires
    [form.ariaBusy, sending.hidden] = [null, true];
  }
});
window.addEventListener("pageshow", () => (sending.hidden = true));
