// The plot of two columns, and the table of the rows picked in it. The address holds its state.

import { draw } from "./drawing.js";
import { request } from "./requests.js";

const ENDS = ["x_from", "x_to", "y_from", "y_to"];

// A box takes in the whole of any level, whole number or day that it touches.
function asTyped([low, high], { levels, isDate, jitter }) {
  const decimals = Math.min(100, Math.max(0, 3 - Math.floor(Math.log10(high - low))));
  if (!isDate && !jitter) return [low.toFixed(decimals), high.toFixed(decimals)];
  const whole = [Math.ceil(low - jitter), Math.floor(high + jitter)].sort((a, b) => a - b);
  if (isDate) return whole.map((day) => new Date(day * 86_400_000).toISOString().slice(0, 10));
  return whole.map((place) => (levels.length ? levels[Math.max(0, Math.min(place, levels.length - 1))] : `${place}`));
}

export function startExplorer() {
  const form = document.getElementById("explorer");
  if (!form) return;
  const fields = form.elements;
  const query = () => new URLSearchParams(new FormData(form));
  const clear = (names) => names.forEach((name) => (fields[name].value = ""));
  let drawn = null;
  let drawing = null;
  let axes = null;
  let needsSnapping = false;
  let plots = 0;
  let timer = null;

  function showRows() {
    const address = new URL(location);
    for (const [name, value] of query()) address.searchParams.set(name, value);
    history.replaceState(null, "", address);
    htmx.ajax("GET", `${form.dataset.base}/rows?${query()}`, { source: "#rows", target: "#rows" });
  }

  function brushed(_, box) {
    for (const axis of ["x", "y"]) {
      const ends = box[axis] ? asTyped([...box[axis]].sort((a, b) => a - b), axes[axis]) : ["", ""];
      [fields[`${axis}_from`].value, fields[`${axis}_to`].value] = ends;
    }
    needsSnapping = Boolean(box.x && (axes.x.jitter || axes.y.jitter));
    clear(["page"]);
    clearTimeout(timer);
    timer = setTimeout(showRows, 120);
  }

  async function show() {
    const ticket = ++plots;
    const holder = form.querySelector("#plot");
    holder.ariaBusy = "true";
    showRows();
    const reply = await request(`${form.dataset.base}/plot?${query()}`);
    if (!reply) return;
    const { spec, caption } = await reply.json();
    await drawing; // two at once would finish in either order
    if (ticket !== plots) return;
    drawing = redraw(holder, spec);
    await drawing;
    if (ticket !== plots) return;
    form.querySelector("#plot-caption").textContent = caption;
    holder.ariaBusy = "false";
  }

  async function redraw(holder, spec) {
    drawn?.finalize();
    axes = spec.usermeta;
    needsSnapping = false;
    drawn = await draw(holder, { ...spec, height: Math.max(190, Math.min(420, innerHeight - 440)) }, "canvas");
    drawn.view.addSignalListener("brush", brushed);
  }

  document.addEventListener("pointerup", () => setTimeout(() => needsSnapping && form.isConnected && show(), 50));
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("change", ({ target }) => {
    clear(target.name === "x" || target.name === "y" ? [...ENDS, "page"] : ["page"]);
    show();
  });
  form.addEventListener("click", ({ target }) => {
    const { sort, page } = target.dataset;
    if (target.id === "selection") target.href = `${form.dataset.base}/selection?${query()}`;
    if ("clear" in target.dataset) {
      clear([...ENDS, "page"]);
      show();
    } else if (sort ?? page) {
      if (sort) fields.descending.value = fields.sort.value === sort && !fields.descending.value ? "yes" : "";
      fields.sort.value = sort ?? fields.sort.value;
      fields.page.value = page ?? "";
      showRows();
    }
  });

  // Sorting replaces the table, which must not jump back to its first column.
  let scrolled = 0;
  form.addEventListener("htmx:beforeSwap", () => (scrolled = form.querySelector("#rows .scroll")?.scrollLeft ?? 0));
  form.addEventListener("htmx:afterSwap", () => (form.querySelector("#rows .scroll").scrollLeft = scrolled));

  for (const [name, value] of new URL(location).searchParams) if (fields.namedItem(name)) fields[name].value = value;
  show();
}
