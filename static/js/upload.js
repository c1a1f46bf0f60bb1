// The server imports a large file as it arrives and takes it no faster, so the bytes sent show how far the import has come.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.dataset.uploadLimit) return;
  event.preventDefault();
  const [bar, status] = ["progress", "[role=status]"].map((part) => form.querySelector(part));
  const preview = event.submitter?.getAttribute("formaction");
  const work = preview ? "Reading" : "Importing";
  const result = document.getElementById("result");
  const show = (busy, words) => {
    for (const button of form.querySelectorAll("button")) button.disabled = busy;
    bar.hidden = !busy;
    status.textContent = words;
  };
  const data = new FormData(form);
  const size = data.getAll("files").reduce((sum, file) => sum + file.size, 0);
  if (size > Number(form.dataset.uploadLimit)) return show(false, form.dataset.tooLarge);

  const request = new XMLHttpRequest();
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  request.upload.onload = () => {
    bar.removeAttribute("value");
    show(true, `All sent. ${work} the last of it…`);
  };
  request.onerror = () => show(false, "The upload was cut off. Send the same files again: only what is missing will be added.");
  request.onload = () => {
    if (request.response?.getElementById("signed-out")) return location.assign(request.responseURL);
    const answer = request.response?.getElementById("result");
    const heading = request.response?.querySelector("h1")?.textContent ?? `status ${request.status}`;
    if (!answer) return show(false, `The server did not take the files (${heading}). Reload this page and try again.`);
    result.replaceChildren(...answer.children);
    result.hidden = false;
    result.focus();
    document.getElementById("imports").replaceWith(request.response.getElementById("imports"));
    // After a preview the files stay chosen, so that one click imports them.
    if (!preview) form.reset();
    // With its old key, the form would get this answer again for the same files.
    form.elements["form-key"].value = request.response.forms[form.id].elements["form-key"].value;
    show(false, "");
  };
  request.open("POST", preview ?? form.action);
  request.responseType = "document";
  result.hidden = true;
  bar.value = 0;
  show(true, `Uploading and ${work.toLowerCase()}…`);
  request.send(data);
});
