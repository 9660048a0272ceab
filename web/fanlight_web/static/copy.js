// A button with data-copy puts the field with that id on the clipboard, and says so in the element after it.
for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const [field, status] = [document.getElementById(button.dataset.copy), button.nextElementSibling];
    field.select();
    try {
      await navigator.clipboard.writeText(field.value);
      status.textContent = "Copied.";
    } catch {
      status.textContent = "The browser would not copy it. It is selected: copy it yourself.";
    }
  });
}
