// The checker has a text box and a file. This tells the server which is the newer, and what the box hides.
(() => {
  const form = document.querySelector("form.checker");
  if (!form) return;
  const { script, file, newer, crlf } = form.elements;

  const showWhetherEdited = () => {
    const edited = script.value !== script.defaultValue;
    document.getElementById("edited")?.toggleAttribute("hidden", !edited);
    // The server checks every other button against the new text. This one would copy the old.
    form.querySelector("[data-copy]")?.toggleAttribute("disabled", edited);
  };
  // Back brings an edit with it.
  window.addEventListener("pageshow", showWhetherEdited);
  script.addEventListener("input", () => {
    file.value = newer.value = "";
    showWhetherEdited();
  });
  file.addEventListener("change", () => (newer.value = "1"));
  script.addEventListener("paste", ({ clipboardData }) => {
    crlf.value = clipboardData.getData("text/plain").includes("\r\n") ? "1" : "";
  });
})();
