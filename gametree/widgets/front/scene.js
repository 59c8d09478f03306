// A picture, with real buttons and text boxes laid over it. They are placed in per cent of the
// picture, so they stay on what is drawn at any size.

// The type for a box, in the picture's units: smaller where the text would be clipped.
function typeSize(text, { width, height }) {
  const em = (letter) => (/[il.,\-/() ]/.test(letter) ? 0.42 : /[\da-z]/.test(letter) ? 0.7 : 1);
  const length = [...text].reduce((sum, letter) => sum + em(letter), 0);
  return Math.min(17, 0.72 * height, Math.max(8, (width - 5) / length));
}

// The second half of a double click would land on the next picture. A touch screen also counts two
// quick taps on neighbouring cells as one, and those are both meant.
let latestClick = null;
function isSecondHalf(event) {
  const before = latestClick;
  latestClick = { button: event.target, x: event.clientX, y: event.clientY };
  return event.detail > 1 && before !== null &&
    (before.button === event.target || Math.hypot(before.x - event.clientX, before.y - event.clientY) < 5);
}

// Returns the function that paints. `on` has click(key), and for text boxes type() and enter().
function makeScene(parent, on, { tabStops = true } = {}) {
  const frame = make("div", "gt-scene", parent, { tabIndex: -1 });
  const drawing = make("div", "gt-drawing", frame);
  const laid = new Map(); // kept from one picture to the next, so that the focus stays
  const texts = () => Object.fromEntries(
    [...laid].filter(([, e]) => e.tagName === "INPUT").map(([key, e]) => [key, e.value]));

  function lay(target) {
    const onEnter = (event) => {
      if (event.key !== "Enter" || isForJupyter(event) || event.isComposing) return false;
      event.preventDefault();
      on.enter(target.key, texts());
      return true;
    };
    if (target.text == null) {  // not ===, since Pyodide sends None as undefined
      const button = make("button", "gt-target", null, { type: "button" });
      if (target.kind === "checkbox") {
        button.setAttribute("role", "checkbox");
        button.addEventListener("keydown", onEnter);
      }
      button.onclick = (event) => isSecondHalf(event) || on.click(target.key, texts());
      return button;
    }
    const box = make("input", "gt-field", null, { autocomplete: "off", spellcheck: false });
    // Until something is typed, the whole text stays selected, so that typing replaces it.
    box.settle = () => {
      box.kept = { value: box.value, kind: box.dataset.kind };
      if (box.matches(":focus")) box.select();
    };
    const typed = (kind) => {
      box.dataset.kind = kind;
      box.fit();
      on.type(texts());
    };
    box.onfocus = box.settle;
    box.onmousedown = (event) => {
      if (box.matches(":focus") && box.value !== box.kept.value) return;
      event.preventDefault(); // which would put the caret in the old text
      box.focus();
      box.select();
    };
    box.oninput = () => typed(target.kind === "quiet" ? "quiet" : ""); // a mark was for the old text
    box.onkeydown = (event) => {
      const cancels = event.key === "Escape" || isUndo(event);
      if (cancels) {
        box.value = box.kept.value;
        typed(box.kept.kind);
        if (target.kind === "quiet") frame.focus({ preventScroll: true });
      }
      if (onEnter(event) || cancels) box.settle();
    };
    if (target.kind === "quiet") box.onblur = () => box.value !== box.kept.value && on.enter(target.key, texts());
    return box;
  }

  return function paint({ size: [width, height], svg, targets, focus, refill }) {
    const hadFocus = frame.matches(":focus-within");
    frame.style.setProperty("--width", width);
    frame.style.setProperty("--height", height);
    drawing.innerHTML = svg.join("");
    const wanted = new Map(targets.map((target) => [target.key, target]));
    for (const [key, element] of laid) {
      if (wanted.has(key) && (wanted.get(key).text != null) === (element.tagName === "INPUT")) continue;
      element.remove();
      laid.delete(key);
    }
    let before = drawing;
    for (const target of targets) {
      const isNew = !laid.has(target.key);
      if (isNew) laid.set(target.key, lay(target));
      const element = laid.get(target.key);
      if (before.nextSibling !== element) before.after(element);
      before = element;
      if (target.text != null && (isNew || refill)) element.value = target.text;
      if (target.text == null) element.tabIndex = tabStops && !target.idle ? 0 : -1;
      element.classList.toggle("gt-idle", !!target.idle);
      element.dataset.key = target.key;
      element.setAttribute("aria-label", target.name);
      element.dataset.kind = target.kind ?? "";
      element.title = target.hint ?? "";
      const state = target.kind === "checkbox" ? "aria-checked" : "aria-pressed";
      if (target.pressed == null) element.removeAttribute(state);
      else element.setAttribute(state, target.pressed);
      Object.assign(element.style, {
        left: `${(100 * (target.x - target.width / 2)) / width}%`,
        top: `${(100 * (target.y - target.height / 2)) / height}%`,
        width: `${(100 * target.width) / width}%`,
        height: `${(100 * target.height) / height}%`,
        rotate: `${target.angle}deg`,
      });
      element.fit = () => { element.style.fontSize = `${(100 * typeSize(element.value, target)) / width}cqw`; };
      element.fit();
      if (target.text != null && (isNew || refill)) element.settle();
      else if (element.kept && element.value === element.kept.value) element.kept.kind = element.dataset.kind;
    }
    const isInUse = hadFocus || frame.closest(".gt-widget")?.matches(":focus-within");
    if (isInUse && laid.has(focus)) laid.get(focus).focus({ preventScroll: !frame.closest(".gt-wide") });
    else if (hadFocus && !frame.matches(":focus-within")) frame.focus({ preventScroll: true });
  };
}
