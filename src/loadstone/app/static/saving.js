// Changes that are sent as they are made: one at a time, in order, and before the user moves on.

import { request } from "./requests.js";

const PAUSE_MS = 400;

let queue = Promise.resolve();
let waiting = 0;

const post = (address, body) => request(address, { method: "POST", body, keepalive: true });

function enqueue(task) {
  waiting += 1;
  queue = queue
    .then(task)
    .catch(reportError)
    .finally(() => (waiting -= 1));
}

function correct(select, restart) {
  const table = select.closest("[data-corrects]");
  const { column } = select.closest("tr").dataset;
  const body = new URLSearchParams({ column, first: table.dataset.first, [select.name]: select.value });
  enqueue(async () => {
    const reply = await post(table.dataset.corrects, body);
    if (!reply) return;
    const main = new DOMParser().parseFromString(await reply.text(), "text/html").getElementById("main");
    // An earlier reply would undo, on the screen, the changes made since.
    if (waiting > 1 && !main.querySelector(".refused")) return;
    const focused = document.activeElement.id;
    document.getElementById("main").replaceWith(main);
    document.getElementById(focused)?.focus({ preventScroll: true });
    restart();
  });
}

// Only the fields that were edited here are sent, so an older tab cannot undo what another has saved.
function startNames(form) {
  const unsaved = new Set();
  const edits = () => new URLSearchParams([...unsaved].map((field) => [field.name, field.value]));
  let timer = null;

  async function send() {
    const sent = edits();
    const reply = await post(form.action, sent);
    if (!reply) return;
    const { errors } = await reply.json();
    for (const [name, value] of sent) {
      const field = form.elements[name];
      const error = errors[name] ?? "";
      field.ariaInvalid = error ? "true" : null;
      const beside = document.getElementById(`${name}-error`);
      if (beside) Object.assign(beside, { hidden: !error, textContent: error });
      if (!error && field.value === value) unsaved.delete(field);
    }
    form.querySelector("#saved").hidden = unsaved.size > 0;
  }

  function save() {
    clearTimeout(timer);
    form.dispatchEvent(new Event("sent"));
    enqueue(send);
  }

  form.addEventListener("input", ({ target }) => {
    unsaved.add(target);
    form.querySelector("#saved").hidden = true;
    clearTimeout(timer);
    timer = setTimeout(save, PAUSE_MS);
  });
  form.addEventListener("change", save);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    save();
  });
  // A tab that is closing cannot wait for its turn.
  const saveNow = () => unsaved.size && post(form.action, edits());
  addEventListener("pagehide", saveNow);
  document.addEventListener("visibilitychange", () => document.hidden && saveNow());

  // Some may have been typed while this script was loading, or brought back after a reload.
  for (const field of form.querySelectorAll("input, textarea")) if (field.value !== field.defaultValue) unsaved.add(field);
  if (unsaved.size) save();
}

export function startSaving(restart) {
  document.addEventListener("change", ({ target }) => {
    if (target.matches("[data-corrects] select")) correct(target, restart);
  });
  // One may have been changed while this script was loading.
  for (const select of document.querySelectorAll("[data-corrects] select")) {
    if (!select.selectedOptions[0].defaultSelected) correct(select, restart);
  }
  const names = document.getElementById("names");
  if (names) startNames(names);
  const holdBack = async (event) => {
    const control = event.target.closest?.("a[href], aside button");
    if (!control || !waiting) return;
    event.preventDefault();
    event.stopPropagation();
    while (waiting) await queue;
    const refused = names?.querySelector("[aria-invalid]");
    if (refused) refused.focus();
    else if (control.isConnected) control.click();
    else location.assign(control.href);
  };
  document.addEventListener("click", holdBack, true);
}
