// Imports are sent without leaving the page, so that the file that was previewed is still chosen.
for (const form of document.querySelectorAll("[data-import]")) {
  const result = form.querySelector("[role=status]");
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    const body = new FormData(form, event.submitter);
    body.set("part", "yes");
    form.ariaBusy = "true";
    result.textContent = "Reading the file…";
    try {
      const response = await fetch(form.action, { method: "POST", body });
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      result.replaceChildren(response.ok ? page.body.firstChild : page.querySelector("main").textContent);
      if (body.has("apply")) await showClasses();
    } catch {
      result.textContent = "Fanlight does not answer, or the file has changed since it was chosen. Choose it again.";
    }
    form.ariaBusy = null;
  });
}

async function showClasses() {
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  document.querySelector("[data-classes]").replaceWith(page.querySelector("[data-classes]"));
}
