// A register that fills in by itself, and takes a mark with one tap. Without scripts its forms still work.
const REFRESH_MILLISECONDS = 3000;
const register = document.querySelector("[data-register]");
const fault = document.querySelector("[data-register-fault]");
let queue = Promise.resolve();

// Only the rows that changed, so that nothing moves under the teacher's thumb and no photo is fetched again.
function show(html) {
  const fresh = Object.assign(document.createElement("template"), { innerHTML: html }).content;
  const rows = (within) => [...within.querySelectorAll("[data-part]")];
  const keys = (within) => rows(within).map((row) => row.dataset.part).join();
  if (keys(fresh) !== keys(register)) return register.replaceChildren(fresh);
  const freshRows = rows(fresh);
  rows(register).forEach((row, index) => {
    if (row.isEqualNode(freshRows[index]) || row.matches("[data-sending]")) return;
    const focused = [...row.querySelectorAll("button")].indexOf(document.activeElement);
    row.replaceWith(freshRows[index]);
    freshRows[index].querySelectorAll("button")[focused]?.focus({ preventScroll: true });
  });
}

// One request at a time, so that a slow answer cannot paint over a later tap.
function request(address, options, failure, finished = () => {}) {
  queue = queue.then(async () => {
    try {
      const response = await fetch(address, { ...options, signal: AbortSignal.timeout(15_000) });
      if (response.status === 401) return location.reload();
      const html = await response.text();
      if (!response.ok) throw new Error();
      finished();
      show(html);
      // The news of a lost mark stays until the next one is saved.
      if (options.method || !fault.dataset.lost) say("");
    } catch {
      finished();
      if (options.method || !fault.dataset.lost) say(failure, options.method);
    }
  });
  return queue;
}

function say(words, isLost) {
  Object.assign(fault, { textContent: words, hidden: !words });
  fault.dataset.lost = isLost ? "yes" : "";
}

register.addEventListener("submit", (event) => {
  const form = event.target;
  event.preventDefault();
  event.stopPropagation();
  if (form.dataset.ask && !confirm(form.dataset.ask)) return;
  const body = new URLSearchParams(new FormData(form, event.submitter));
  body.set("part", "yes");
  const row = form.closest("[data-part]");
  row.dataset.sending = "";
  const failure = `The mark for ${form.dataset.whom} was not saved. Check the connection, and tap it again.`;
  request(form.action, { method: "POST", body }, failure, () => delete row.dataset.sending);
});

async function refresh() {
  if (!document.hidden) await request(register.dataset.register, {}, "Fanlight does not answer, so this register is out of date.");
  setTimeout(refresh, REFRESH_MILLISECONDS);
}
setTimeout(refresh, REFRESH_MILLISECONDS);
