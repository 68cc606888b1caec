"use strict";
(() => {
  const charts = JSON.parse(document.getElementById("charts").textContent);
  const FRAME_MILLISECONDS = 900;

  function attachPlayer(player, view, captions) {
    const slider = player.querySelector("input");
    const button = (act) => player.querySelector(`[data-act="${act}"]`);
    const last = captions.length - 1;
    let timer = null;

    function show(frame) {
      slider.value = frame;
      player.querySelector("output").textContent = captions[slider.value];
      view.signal("frame", Number(slider.value)).runAsync();
    }
    function pause() {
      clearInterval(timer);
      timer = null;
      button("play").textContent = "Play";
    }
    function play() {
      if (Number(slider.value) === last) show(0);
      button("play").textContent = "Pause";
      timer = setInterval(() => {
        show(Number(slider.value) + 1);
        if (Number(slider.value) === last) pause();
      }, FRAME_MILLISECONDS);
    }
    const stepBy = (change) => () => {
      pause();
      show(Number(slider.value) + change);
    };
    button("play").onclick = () => (timer ? pause() : play());
    button("back").onclick = stepBy(-1);
    button("next").onclick = stepBy(1);
    slider.oninput = stepBy(0);
  }

  function attachTurning(holder, view) {
    const picture = holder.querySelector("svg");
    picture.style.cssText += "cursor: grab; touch-action: pan-y; user-select: none";
    picture.addEventListener("pointermove", (event) => {
      if (!event.buttons) return;
      view.signal("turn", (view.signal("turn") + event.movementX / 2 + 360) % 360);
      view.signal("tilt", Math.max(-90, Math.min(90, view.signal("tilt") + event.movementY / 2)));
      view.runAsync();
    });
  }

  async function draw(holder) {
    const { spec, frames, canTurn } = charts[holder.dataset.chart];
    const { view } = await vegaEmbed(holder, spec, { actions: false, renderer: "svg" });
    if (canTurn) attachTurning(holder, view);
    if (frames.length) attachPlayer(holder.closest("figure").querySelector(".player"), view, frames);
  }

  Promise.all([...document.querySelectorAll(".chart")].map(draw)).then(() => {
    document.body.dataset.drawn = "all";
  });

  // Some browsers give a closed section no width. Vega measures its charts again when the window is resized.
  const refit = () => dispatchEvent(new Event("resize"));
  document.querySelectorAll(".fold").forEach((fold) => fold.addEventListener("toggle", refit));

  function unfold(hash) {
    const fold = document.getElementById(hash.slice(1))?.closest(".fold");
    if (fold) fold.open = true;
  }
  // A click on the link to the present address changes no hash.
  document.querySelectorAll("nav a").forEach((link) => link.addEventListener("click", () => unfold(link.hash)));
  addEventListener("hashchange", () => unfold(location.hash));
  unfold(location.hash);

  // Paper has no way to unfold anything.
  let folded = [];
  addEventListener("beforeprint", () => {
    folded = [...document.querySelectorAll("details:not([open])")];
    folded.forEach((details) => (details.open = true));
    refit();
  });
  addEventListener("afterprint", () => folded.forEach((details) => (details.open = false)));
})();
