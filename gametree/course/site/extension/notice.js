// A message that stays until the student closes it. It is not a dialog, because a dialog takes the
// keyboard, and a student who is typing would close it unread.

const STYLE = `
.gt-notices { position: fixed; right: 20px; bottom: 36px; z-index: 1000; display: grid; gap: 8px;
  width: min(600px, 90vw); max-height: 90vh; }
.gt-notice { display: flex; flex-direction: column; min-height: 0; max-height: 70vh; padding: 14px 18px;
  font: 15px/1.45 var(--jp-ui-font-family); overflow-wrap: anywhere; color: var(--jp-ui-font-color0);
  background: var(--jp-layout-color1); border: 2px solid var(--jp-brand-color1); border-radius: 6px;
  box-shadow: var(--jp-elevation-z8); }
.gt-notice h2 { margin: 0; font-size: 17px; }
.gt-notice div { overflow-y: auto; }
.gt-notice p { margin: 10px 0; }
.gt-notice table { width: 100%; table-layout: fixed; border-collapse: collapse; font: inherit; }
.gt-notice :is(th, td) { padding: 4px 12px 4px 0; text-align: left; vertical-align: top; font-weight: normal;
  border-bottom: 1px solid var(--jp-border-color1); }
.gt-notice button { font: inherit; cursor: pointer; border: none; }
.gt-notice td button { display: block; padding: 0; text-align: left; text-decoration: underline;
  color: var(--jp-content-link-color); background: none; }
.gt-notice > button { align-self: end; padding: 5px 24px; border-radius: 4px;
  color: var(--jp-ui-inverse-font-color0); background: var(--jp-brand-color0); }`;

function make(tag, children, properties) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const notices = make("div", [make("style", [STYLE])], { className: "gt-notices" });
document.body.append(notices);

export const button = (text, onclick) => make("button", [text], { onclick });

export const table = (headings, rows) => make("table", [
  make("tr", headings.map((heading) => make("th", [heading]))),
  ...rows.map((row) => make("tr", row.map((parts) => make("td", parts)))),
]);

// Return the paths in bold, as the parts of "a, b and c".
export const named = (paths) =>
  paths.flatMap((path, i) => [i === 0 ? "" : i < paths.length - 1 ? ", " : " and ", make("b", [path])]);

const bySubject = new Map();

// Show paragraphs, each a list of strings and elements, in place of any earlier notice on that subject.
// The promise resolves when the student clicks OK.
export function notice(title, paragraphs, subject) {
  return new Promise((resolve) => {
    const body = make("div", paragraphs.map((parts) => make("p", parts)));
    const close = button("OK", () => { box.remove(); resolve(); });
    const box = make("div", [make("h2", [title]), body, close], { className: "gt-notice" });
    box.setAttribute("role", "alert");
    bySubject.get(subject)?.remove();
    bySubject.set(subject, box);
    notices.append(box);
  });
}
