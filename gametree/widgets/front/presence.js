// Looks after a whole widget: its style, its keys, its timer, and its place on the screen. The
// widget shows for as long as it has its kernel, and its still picture shows after that.

const FULL_HEIGHT = 620; // a full screen is laid out at this height in pixels, and then enlarged

// Jupyter scrolls to the next cell before the output comes, so a tall widget ends up half hidden.
// Keep it in view while its parts arrive, unless the user does something else.
function bringIntoView(root, top, signal) {
  const cell = root.closest(".jp-Cell"), box = cell?.getBoundingClientRect();
  const hasJustRun = cell?.matches(".jp-mod-active, :has(+ .jp-mod-active)");
  if (!hasJustRun || box.bottom < 0 || box.top > innerHeight || cell.querySelector(".gt-widget") !== root) return;
  const sizes = new ResizeObserver(() => requestAnimationFrame(() => {
    root.scrollIntoView({ block: "nearest" });
    top.scrollIntoView({ block: "nearest" }); // if it does not all fit, its top matters most
  }));
  sizes.observe(cell);
  const stop = () => sizes.disconnect();
  for (const name of ["wheel", "pointerdown", "keydown"]) addEventListener(name, stop, { capture: true, signal });
  setTimeout(stop, 3000);
}

function lookAfter(root, el, signal) {
  root.tabIndex = -1;
  addEventListener("keydown", (event) => {
    root.toggleAttribute("data-lm-suppress-shortcuts", !isForJupyter(event));
  }, { capture: true, signal });
  root.addEventListener("keydown", (event) => {
    if (isUndo(event)) event.preventDefault(); // the browser's own history also holds the cell's code
    if (!isForJupyter(event)) event.stopPropagation();
  }, { signal });
  const once = (event) => event.detail > 1 && event.target.closest(".gt-once") && event.stopPropagation();
  root.addEventListener("click", once, { capture: true, signal }); // such a button takes a double click as one
  if (root.parentElement.closest(".gt-widget")) return; // it is a part of another widget
  bringIntoView(root, el, signal);
  if (root.classList.contains("gt-own-screen")) return;
  fullScreenButton(root, el, root, signal);
  const zoom = () => root.style.setProperty("--zoom", Math.min(innerHeight / FULL_HEIGHT, innerWidth / 900));
  for (const name of ["resize", "fullscreenchange"]) addEventListener(name, zoom, { signal });
}

export default {
  render({ model, el }) {
    el.classList.add("gt-presence");
    make("style", "", el, { textContent: model.get("css") });
    const rule = make("style", "", document.head, { textContent: `.${model.get("still")} { display: none !important; }` });
    const life = new AbortController();
    // The element joins the page only after this call.
    const arrival = new ResizeObserver(() => {
      if (!el.isConnected) return;
      arrival.disconnect();
      lookAfter(el.closest(".gt-widget"), el, life.signal);
    });
    arrival.observe(el);

    let timer;
    const setAlarm = () => {
      const { ticket, seconds } = model.get("alarm");
      clearTimeout(timer);
      if (ticket) timer = setTimeout(() => model.send({ ticket }), 1000 * seconds);
    };
    model.on("change:alarm", setAlarm);
    setAlarm();

    // ipywidgets marks the widget after a restart, but not after a shutdown, and signals neither.
    const kernel = model.widget_manager?.kernel;
    const watch = setInterval(() => {
      if (!el.closest(".jupyter-widgets-disconnected") && !kernel?.isDisposed) return;
      if (el.parentElement?.matches(":fullscreen, :has(:fullscreen)")) document.exitFullscreen();
      el.classList.add("gt-dead");
      stop();
    }, 300);
    const stop = () => { clearTimeout(timer); clearInterval(watch); arrival.disconnect(); rule.remove(); life.abort(); };
    return stop;
  },
};
