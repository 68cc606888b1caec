import { startExplorer } from "./explorer.js";
import { keepForms } from "./keeping.js";
import { showRefusal } from "./requests.js";
import { startSaving } from "./saving.js";
import { startTree } from "./tree.js";
import { startUploads } from "./uploads.js";

const on = (type, selector, act) =>
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target) act(target, event);
  });

// The cookie has the token now, so it need not stay in the address bar.
const address = new URL(location);
if (address.searchParams.has("token")) {
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

const showLost = () => (document.getElementById("lost").hidden = false);
document.addEventListener("htmx:sendError", showLost);
document.addEventListener("htmx:responseError", ({ detail }) => showRefusal(detail.xhr.responseText));
addEventListener("unhandledrejection", (event) => /fetch|load failed/i.test(event.reason?.message) && showLost());

on("click", "[data-set]", (button) => {
  button.form.elements[button.dataset.set].value = button.value;
  button.form.requestSubmit();
});

on("click", "[data-copy]", async (button) => {
  await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).textContent);
  button.textContent = "Copied";
});

// A Word or Excel file takes seconds to write, so the link shows that it is busy until the file is ready.
on("click", "[data-download]", async (link, event) => {
  event.preventDefault();
  if (link.ariaBusy) return;
  link.ariaBusy = "true";
  await fetch(link.href, { method: "HEAD" }).finally(() => (link.ariaBusy = null));
  const saver = Object.assign(document.createElement("a"), { href: link.href });
  saver.click();
});

let lastTicked = null;
on("click", ".ticks input", (box, event) => {
  const boxes = [...box.closest(".ticks").querySelectorAll("input")];
  const ends = [boxes.indexOf(lastTicked), boxes.indexOf(box)].sort((a, b) => a - b);
  if (event.shiftKey && ends[0] >= 0) boxes.slice(ends[0], ends[1] + 1).forEach((each) => (each.checked = box.checked));
  lastTicked = box;
});

// Another tab may have run something else on this table since. A run that may yet fail is not remembered.
const steps = document.querySelector("[data-workspace]");
if (steps?.dataset.run !== undefined) sessionStorage.setItem(steps.dataset.workspace, steps.dataset.run);
const ownRun = steps && sessionStorage.getItem(steps.dataset.workspace);
if (ownRun) steps.querySelector("a[href^='/run/']")?.setAttribute("href", `/run/${ownRun}/report`);

// A page that comes back from the browser's memory may be out of date.
addEventListener("pageshow", (event) => event.persisted && location.reload());

function start() {
  keepForms();
  startExplorer();
  startTree();
}
startUploads();
start();
startSaving(start);
