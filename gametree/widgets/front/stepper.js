// The stepper's controls, for the live widget and the saved page alike.
//
// `about` is { title, last, paces }. `fetchView({ index, pace, verdict })` promises the view of a
// step: its picture, its sentence, the steps that its buttons lead to, and any question. A kernel
// takes a while to answer, so each action waits for the one before it.

const SECONDS_A_STEP = { Slow: 1.8, Medium: 0.8, Fast: 0.15 };

function mountStepper(parent, about, fetchView, signal, keyboard) {
  const root = make("div", "gt-stepper", parent, { tabIndex: 0 });
  root.setAttribute("role", "group");
  root.setAttribute("aria-label", "Stepper");
  const top = make("div", "gt-top", root);
  make("div", "gt-title", top, { textContent: about.title, title: about.title });
  const hint = make("div", "gt-keys", top);
  make("span", "gt-click-first", hint, { textContent: "Click here for keys: " });
  const switches = about.paces.length > 1 ? [["N", "pace"]] : [];
  if (document.fullscreenEnabled) switches.push(["F", "full screen"]);
  for (const [key, meaning] of [["← →", "step"], ["S", "step over"], ["P", "play"], ...switches]) {
    make("kbd", "", hint, { textContent: key });
    hint.append(` ${meaning} `);
  }
  const controls = make("div", "gt-bar", root);
  const line = make("div", "gt-line", root);
  const sentence = make("div", "gt-sentence", line);
  sentence.setAttribute("role", "status");
  const answering = make("div", "gt-answering", line);
  const guess = labelled(answering, "Value", make("input", "gt-guess", null, { autocomplete: "off", size: 8 }));
  const paint = makeScene(make("div", "gt-stage", root), {
    click: (key) => { takeFocus(); go(() => Number(key.split(" ")[0])); },
  }, { tabStops: false });

  let view, timer = null, playing = false, sliding = null, waiting = Promise.resolve();
  const inTurn = (action) => (waiting = waiting.then(action).catch(console.error));
  // A formula stays on one line.
  const say = (text) => { sentence.textContent = text.replace(/ ([=≤≥×]) /g, "\u00a0$1\u00a0"); };
  const takeFocus = () => root.focus({ preventScroll: true });
  const resumeKeys = () => (view?.question ? guess : root).focus({ preventScroll: true });
  const visit = async (index, verdict = "") => show(await fetchView({ index, pace: pace.value, verdict }));
  const go = (choose) => { setPlaying(false); inTurn(() => visit(choose())); };

  function show(next) {
    const isInUse = keyboard || root.matches(":focus-within");
    const wasAnswering = answering.matches(":focus-within");
    if (next.index !== view?.index) guess.value = "";
    view = next;
    paint(view.picture);
    say(view.sentence);
    if (sliding === null) slider.value = view.index;
    counter.textContent = `${view.index} / ${about.last}`;
    answering.hidden = !view.question;
    if (view.question && isInUse) guess.focus({ preventScroll: true });
    else if (wasAnswering) takeFocus();
    if (view.question || view.index === about.last) setPlaying(false);
  }

  function setPlaying(on) {
    clearTimeout(timer);
    playing = on;
    play.textContent = on ? "Pause" : "Play";
    const tick = async () => {
      if (playing) await visit(view.forward[pace.value]);
      if (playing) setPlaying(true);
    };
    if (on) timer = setTimeout(() => inTurn(tick), 1000 * SECONDS_A_STEP[speed.value]);
  }

  function check() {
    const typed = guess.value;
    inTurn(() => {
      if (!view.question) return;
      const right = mark(typed, view.question);
      if (right !== null) return visit(view.index + 1, right ? "right" : "wrong");
      sentence.textContent = view.question.advice;
      if (guess.value === typed) guess.select();
    });
  }

  const actions = {
    back: () => go(() => view.back[pace.value]),
    forward: () => go(() => view.forward[pace.value]),
    over: () => go(() => view.over),
    play() {
      if (playing) return go(() => view.index);
      inTurn(async () => {
        if (view.index === about.last) await visit(0);
        setPlaying(true);
      });
    },
    pace() {
      pace.selectedIndex = (pace.selectedIndex + 1) % pace.length;
      pace.onchange();
    },
  };
  const button = (within, name, action, title) => make("button", "", within, {
    type: "button", textContent: name, title,
    // After a click, Space and Enter should step, and not press this button again.
    onclick: (event) => { if (event.detail) takeFocus(); action(); },
  });
  button(controls, "Back", actions.back, "Left arrow or Page Up");
  button(controls, "Forward", actions.forward, "Right arrow, Page Down or Space");
  button(controls, "Step over", actions.over, about.over);
  const play = button(controls, "Play", actions.play, "P");
  play.classList.add("gt-play");
  const speed = menu(controls, "Speed", Object.keys(SECONDS_A_STEP), "Medium");
  const pace = menu(controls, "Pace", about.paces, about.pace);
  const slider = make("input", "gt-slider", controls, { type: "range", min: 0, max: about.last });
  slider.setAttribute("aria-label", "Step");
  const counter = make("span", "gt-counter", controls);
  counter.style.minWidth = `${2 * String(about.last).length + 2}ch`;
  fullScreenButton(root, controls, keyboard ?? root, signal);
  button(answering, "Check", check, "Enter");

  speed.onchange = resumeKeys;
  pace.onchange = () => { resumeKeys(); inTurn(() => visit(view.index)); };
  slider.oninput = () => { // a drag asks only for the latest place
    const isAsked = sliding !== null;
    sliding = Number(slider.value);
    if (!isAsked) go(() => { const index = sliding; sliding = null; return index; });
  };
  const keys = {
    arrowleft: actions.back, arrowup: actions.back, pageup: actions.back,
    arrowright: actions.forward, arrowdown: actions.forward, pagedown: actions.forward,
    " ": actions.forward, enter: actions.forward,
    home: () => go(() => 0), end: () => go(() => about.last),
    s: actions.over, p: actions.play, n: actions.pace,
  };
  const guessKeys = {
    enter: check,
    escape: () => { guess.value = ""; say(view.sentence); },
    get " "() { return guess.value ? null : () => {}; }, // it must not give the answer away
  };
  (keyboard ?? root).addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase(), { target } = event;
    if (isForJupyter(event) || hasModifier(event)) return;
    const action = (target === guess && guessKeys[key]) || keys[key];
    // Up and down always step, since a clicker may send them. Space or Enter opens a menu.
    const isItsOwn = target === guess ? !guessKeys[key] && guess.value && !/up|down/.test(key)
      : target.matches("select, button") && [" ", "enter"].includes(key);
    if (!action || isItsOwn) return;
    event.preventDefault();
    action();
  }, { signal });
  signal?.addEventListener("abort", () => setPlaying(false));
  if (keyboard) go(() => 0); // a page: nothing else will show its first step, or wants its keys

  // Shows a step that the kernel has gone to by itself.
  return (next) => { pace.value = next.pace; show(next); setPlaying(next.playing); };
}

function labelled(parent, name, control) {
  const label = make("label", "", parent);
  make("span", "", label, { textContent: name }).setAttribute("aria-hidden", "true");
  control.setAttribute("aria-label", name);
  label.append(control);
  return control;
}

function menu(parent, name, options, chosen) {
  const select = labelled(parent, name, make("select", ""));
  for (const option of options) select.add(new Option(option, option, false, option === chosen));
  return select;
}
