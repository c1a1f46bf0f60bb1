// A form marked data-live is redrawn in place as the user types.
(() => {
  // behind says that the page does not yet show what was typed, and waiting holds the id of a control pressed meanwhile.
  let behind = false;
  let waiting = null;
  let pressed = false;
  const isLive = (form) => form?.matches?.("[data-live]");

  const { callbacks } = Idiomorph.defaults;
  callbacks.beforeAttributeUpdated = (name, element, change) => {
    // The user decides which disclosures are open, unless one holds a fault.
    if (name === "open") return change !== "remove";
    // Only a button may change the text that is being typed.
    return pressed || name !== "value" || element !== document.activeElement || !element.matches("input, textarea");
  };
  // No reply changes what is marked data-kept: it is the user's to change, or it stays the same and replies leave it empty.
  callbacks.beforeNodeMorphed = (old) => !old.matches?.("[data-kept]");

  document.addEventListener("input", ({ target }) => {
    if (!isLive(target.form)) return;
    // A reply to older text must not overwrite what was typed since.
    htmx.trigger(target.form, "htmx:abort");
    [behind, waiting, pressed] = [true, null, false];
  }, true);

  document.addEventListener("submit", (event) => {
    if (!isLive(event.target)) return;
    // A button that leaves the page is the browser's to send.
    if (event.submitter?.matches("[data-fresh]")) event.stopPropagation();
    else [behind, pressed] = [true, true];
  }, true);

  document.addEventListener("click", (event) => {
    const control = event.target.closest("[data-live] :is(button, [data-fresh])");
    // The second half of a double click could land on the next fix, which has taken the place of the first.
    const repeated = event.detail > 1 && control?.name;
    // What is marked data-fresh hands over the job, so it waits until the page shows the job that was typed.
    const early = behind && control?.matches("[data-fresh]");
    if (!repeated && !early) return;
    event.preventDefault();
    event.stopPropagation();
    if (repeated) return;
    waiting = control.id;
    const form = control.closest("form");
    if (form.matches(".stale")) htmx.trigger(form, "submit");
  }, true);

  // The address holds the command too, and the server has no use for it.
  document.addEventListener("htmx:configRequest", ({ detail }) => delete detail.headers["HX-Current-URL"]);

  const showOffline = (offline) => {
    document.querySelector("[data-live]")?.classList.toggle("stale", offline);
    document.getElementById("offline")?.toggleAttribute("hidden", !offline);
  };
  for (const failure of ["htmx:sendError", "htmx:responseError", "htmx:timeout"]) {
    document.addEventListener(failure, () => {
      waiting = null;
      showOffline(true);
    });
  }

  document.addEventListener("htmx:afterSwap", () => {
    const control = waiting && document.getElementById(waiting);
    [behind, waiting, pressed] = [false, null, false];
    showOffline(false);
    // Signing in leads back to the job as it now is.
    for (const link of document.querySelector("[data-live]") ? document.querySelectorAll("[data-returns]") : []) {
      const address = new URL(link.href);
      address.searchParams.set("next", (address.searchParams.get("next") ?? "").split("?")[0] + location.search);
      link.href = address;
    }
    control?.click();
  });

  document.addEventListener("htmx:afterSettle", () => {
    // The fix or button that had the focus may be gone.
    if (document.activeElement === document.body) document.querySelector("[data-refocus]")?.focus({ preventScroll: true });
  });
})();
