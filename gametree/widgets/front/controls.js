// What every widget needs in the browser: its own keys, and a way to fill the screen.

function make(tag, className, parent, properties = {}) {
  const element = Object.assign(document.createElement(tag), { className }, properties);
  parent?.append(element);
  return element;
}

const isTextBox = (element) => element.tagName === "INPUT" && element.type === "text";

const hasModifier = (event) => event.ctrlKey || event.metaKey || event.altKey;

// Jupyter gets only the keys that run a cell, save, hide the file list, or leave the widget. Others
// would edit the notebook unseen: D, D deletes the cell, and Ctrl+Z takes back its code.
function isForJupyter(event) {
  const { key, shiftKey, target } = event;
  if (key === "Enter") return shiftKey || hasModifier(event);
  return key === "Escape" ? !isTextBox(target) : hasModifier(event) && /^[sb]$/i.test(key);
}

const isUndo = (event) => (event.ctrlKey || event.metaKey) && /^[zy]$/i.test(event.key);

// Adds a button that makes `root` fill the screen, as the F key then does too. Where a notebook
// forbids full screen, the button is hidden.
function fullScreenButton(root, parent, keyboard, signal) {
  const toggle = () => (root.matches(":fullscreen") ? document.exitFullscreen() : root.requestFullscreen());
  const button = make("button", "gt-full", parent, {
    type: "button", textContent: "Full screen", title: "F", hidden: !document.fullscreenEnabled,
    // After a click, Space and Enter should not press this button again.
    onclick: (event) => { if (event.detail) root.focus({ preventScroll: true }); toggle(); },
  });
  keyboard.addEventListener("keydown", (event) => {
    if (event.key.toLowerCase() !== "f" || hasModifier(event) || button.hidden) return;
    if (!isTextBox(event.target) || event.target.classList.contains("gt-guess") && !event.target.value) {
      event.preventDefault();
      toggle();
    }
  }, { signal });
}
