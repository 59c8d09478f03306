// What every widget needs in the browser: its own keys, and a way to fill the screen.

function make(tag, className, parent, properties = {}) {
  const element = Object.assign(document.createElement(tag), { className }, properties);
  parent?.append(element);
  return element;
}

const isTextBox = (element) => element.tagName === "INPUT" && element.type === "text";

// Jupyter gets Ctrl+S, Shift+Enter and the like. It must not get plain keys: D, D would delete the cell.
function isForJupyter({ ctrlKey, metaKey, altKey, shiftKey, key, target }) {
  return ctrlKey || metaKey || altKey || (shiftKey && key === "Enter") || (key === "Escape" && !isTextBox(target));
}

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
    if (event.key.toLowerCase() !== "f" || isForJupyter(event) || button.hidden) return;
    if (!isTextBox(event.target) || event.target.classList.contains("gt-guess") && !event.target.value) {
      event.preventDefault();
      toggle();
    }
  }, { signal });
}
