// What the local page adds to its plain forms and links, all of which work without it.
"use strict";

const notices = document.getElementById("notices");
const PAUSE = 200; // milliseconds between two questions about a job

const copyOf = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);

function notify(id) {
  notices.replaceChildren(copyOf(id));
  notices.scrollIntoView();
}

// Tell whether the server answers, and say so if it does not. The request is synchronous so that a click
// can still be stopped: the browser's own error page would explain nothing, and lose what was typed.
function isServerThere() {
  const request = new XMLHttpRequest();
  try {
    request.open("GET", notices.dataset.alive, false);
    request.send();
  } catch {
    // The status stays at 0.
  }
  if (request.status !== 204) notify("lost");
  return request.status === 204;
}

// Tell whether the files of a form are within the limit, and say so if they are not.
function filesFit(form) {
  const files = [...form.querySelectorAll("input[type=file]")].flatMap((input) => [...input.files]);
  const fit = files.reduce((bytes, file) => bytes + file.size, 0) <= Number(notices.dataset.mostBytes);
  if (!fit) notify("too-large");
  return fit;
}

const pageOf = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

// Ask for an address until its job is done, and keep the progress in `place` up to date.
// Return the last response, or nothing if the wait was cancelled or the server is gone.
async function finished(address, place, signal) {
  try {
    for (;;) {
      const response = await fetch(address, { signal });
      if (response.status === 403) throw new Error("restarted");
      if (response.status !== 202) return response;
      const fresh = (await pageOf(response)).getElementById("progress");
      const shown = place.querySelectorAll("[data-live]");
      if (!shown.length) place.replaceChildren(fresh);
      fresh.querySelectorAll("[data-live]").forEach(({ textContent }, k) => {
        if (shown[k] && shown[k].textContent !== textContent) shown[k].textContent = textContent;
      });
      await new Promise((resume) => setTimeout(resume, PAUSE));
    }
  } catch {
    if (!signal.aborted && !isServerThere()) place.remove();
    return null;
  }
}

// Prepare a download without leaving the report.
async function download(link) {
  if (link.ariaBusy === "true") return;
  link.ariaBusy = "true";
  const place = document.createElement("div");
  const waiting = new AbortController();
  place.append(copyOf("preparing"));
  (link.closest("ul, p") ?? link).after(place);
  place.addEventListener("submit", (event) => {
    event.preventDefault();
    waiting.abort();
    navigator.sendBeacon(event.target.action);
    link.focus();
  });
  const response = await finished(link.href, place, waiting.signal);
  link.ariaBusy = "false";
  const remark = copyOf("preparing");
  if (response?.ok) {
    remark.textContent = decodeURIComponent(response.headers.get("Informe-Warning") ?? "");
    response.body.cancel();
    location.assign(link.href);
  } else {
    remark.textContent = response ? (await pageOf(response)).getElementById("reason").textContent : "";
  }
  if (remark.textContent) place.replaceChildren(remark);
  else place.remove();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || link.getAttribute("href").startsWith("#")) return;
  if (!isServerThere()) {
    event.preventDefault();
  } else if ("download" in link.dataset) {
    event.preventDefault();
    download(link);
  }
});

document.addEventListener("submit", (event) => {
  if (!filesFit(event.target) || !isServerThere()) event.preventDefault();
  else if ("drop" in event.target.dataset) notices.replaceChildren(copyOf("sending"));
});

// Ask for a column's bands and its reference only while it is ticked as a group. A disabled row is not sent.
function followGroups() {
  const ticks = [...document.querySelectorAll("input[name=groups]")];
  for (const row of document.querySelectorAll("[data-group]")) {
    row.hidden = row.disabled = ticks.some((tick) => tick.value === row.dataset.group && !tick.checked);
  }
}
addEventListener("pageshow", followGroups);
document.addEventListener("change", followGroups);

const progress = document.getElementById("progress");
if (progress) {
  const waiting = new AbortController();
  progress.addEventListener("submit", () => waiting.abort());
  addEventListener("beforeunload", () => waiting.abort());
  finished(location.href, progress, waiting.signal).then((response) => response && location.reload());
}

const dropForm = document.querySelector("form[data-drop]");
if (dropForm) {
  const input = dropForm.querySelector("input[type=file]");
  input.addEventListener("change", () => input.files.length && dropForm.requestSubmit());
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    dropForm.classList.add("dragging");
  });
  document.addEventListener("dragleave", () => dropForm.classList.remove("dragging"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    dropForm.classList.remove("dragging");
    if (!event.dataTransfer.files.length) return;
    input.files = event.dataTransfer.files;
    dropForm.requestSubmit();
  });
}
