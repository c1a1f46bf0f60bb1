// A form marked data-live is redrawn in place as the user types.
(() => {
  // behind says that the page does not yet show what was typed, and waiting holds the id of a control pressed meanwhile.
  let behind = false;
  let waiting = null;
  // While a button's reply is on its way, pressed holds what the user does next, so that neither undoes the other.
  let pressed = null;
  const isLive = (form) => form?.matches?.("[data-live]");
  const fieldOf = (control) => (control.type === "radio" ? control.name : control.id || control.name + control.value);

  const { callbacks } = Idiomorph.defaults;
  callbacks.beforeAttributeUpdated = (name, element, change) => {
    // The user decides which disclosures are open, unless one holds a fault.
    if (name === "open") return change !== "remove";
    // Only a button may change the text that is being typed.
    return pressed !== null || name !== "value" || element !== document.activeElement || !element.matches("input, textarea");
  };
  callbacks.beforeNodeMorphed = (old) => {
    const typedSince = pressed && old.matches?.("input, select, textarea") && pressed.fields.has(fieldOf(old));
    // No reply changes what is marked data-kept: it is the user's to change, or it stays the same and replies leave it empty.
    return !typedSince && !old.matches?.("[data-kept]");
  };

  document.addEventListener("input", ({ target }) => {
    if (!isLive(target.form)) return;
    behind = true;
    waiting = null;
    if (pressed) pressed.fields.add(fieldOf(target));
    // A reply to older text must not overwrite what was typed since.
    else htmx.trigger(target.form, "htmx:abort");
  }, true);

  document.addEventListener("htmx:confirm", (event) => {
    if (pressed && isLive(event.target) && event.detail.triggeringEvent.type === "input") event.preventDefault();
  });

  document.addEventListener("submit", (event) => {
    if (!isLive(event.target)) return;
    // A button that leaves the page is the browser's to send.
    if (event.submitter?.matches("[data-fresh]")) return event.stopPropagation();
    behind = true;
    if (!pressed) return (pressed = { fields: new Set(), buttons: [] });
    event.preventDefault();
    event.stopPropagation();
    pressed.buttons.push({ name: event.submitter?.name ?? "", value: event.submitter?.value ?? "" });
  }, true);

  // A button may be gone by the time its turn comes, so a stand-in sends what it said.
  const press = (form, { name, value }) => {
    const button = Object.assign(document.createElement("button"), { name, value, hidden: true });
    form.append(button);
    button.click();
    button.remove();
  };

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
    if (form.matches(".stale")) press(form, { name: "", value: "" });
  }, true);

  document.addEventListener("htmx:configRequest", ({ target, detail }) => {
    // The address holds the command too, and the server has no use for it.
    delete detail.headers["HX-Current-URL"];
    if (!isLive(target) || detail.triggeringEvent.type === "submit") return;
    // htmx sends the button that has the focus, pressed or not.
    for (const { name } of target.querySelectorAll("button[name]")) detail.formData.delete(name);
  });

  const showOffline = (offline) => {
    document.querySelector("[data-live]")?.classList.toggle("stale", offline);
    document.getElementById("offline")?.toggleAttribute("hidden", !offline);
  };
  for (const failure of ["htmx:sendError", "htmx:responseError", "htmx:timeout"]) {
    document.addEventListener(failure, () => {
      waiting = pressed = null;
      showOffline(true);
    });
  }

  // Signing in leads back to the job as it now is.
  const followAddress = (link) => {
    const address = new URL(link.href);
    address.searchParams.set("next", (address.searchParams.get("next") ?? "").split("?")[0] + location.search);
    link.href = address;
  };

  document.addEventListener("htmx:afterSwap", () => {
    const form = document.querySelector("[data-live]");
    if (!form) return;
    showOffline(false);
    document.querySelectorAll("[data-returns]").forEach(followAddress);
    const since = pressed;
    pressed = null;
    if (since?.buttons.length || since?.fields.size) {
      const buttons = since.buttons.length ? since.buttons : [{ name: "", value: "" }];
      // The request that brought this reply must end first.
      return setTimeout(() => buttons.forEach((button) => press(form, button)));
    }
    const control = waiting && document.getElementById(waiting);
    behind = false;
    waiting = null;
    control?.click();
  });

  document.addEventListener("htmx:afterSettle", () => {
    // The fix or button that had the focus may be gone.
    if (document.activeElement === document.body) document.querySelector("[data-refocus]")?.focus({ preventScroll: true });
  });
})();
