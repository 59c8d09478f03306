// JupyterLab finds a conflict by comparing times, and lets two saves of a document overlap. The second
// then takes the first for someone else's, and asks whether to overwrite it. Here saves take turns,
// a conflict is found by comparing text, and both sides of it are kept.

import { inTurn, pathBeside, textOf } from "./copies.js";
import { named, notice } from "./notice.js";

export function guardSaves(app, drive, opener) {
  // JupyterLite lets a renamed or moved file replace another. JupyterLab asks first if it gets a 409.
  const rename = drive.rename.bind(drive);
  drive.rename = async (path, newPath) => {
    if (newPath !== path && (await (await drive.storage).getItem(newPath))) {
      throw Object.assign(new Error(`${newPath} already exists.`), { response: { status: 409 } });
    }
    return rename(path, newPath);
  };
  const guarded = new WeakSet();
  opener.opened.connect(async (_, { context }) => {
    if (guarded.has(context)) return;
    guarded.add(context);
    await context.ready;
    guard(context, drive);
  });
}

function guard(context, drive) {
  const { format } = context.contentsModel;
  const [save, revert] = [context.save.bind(context), context.revert.bind(context)];
  const shownText = () => textOf(format === "json" ? context.model.toJSON() : context.model.toString());
  let savedText = shownText(); // as this tab last loaded or saved it

  // The file list's menu downloads and duplicates the stored file, which must have the latest typing.
  const saveFirst = () => context.model.dirty && context.save();
  addEventListener("contextmenu", saveFirst, true);
  context.disposed.connect(() => removeEventListener("contextmenu", saveFirst, true));

  context.revert = async () => {
    await revert();
    savedText = shownText();
  };

  async function saveShown() {
    const text = shownText();
    context.lastModifiedCheckMargin = Infinity; // JupyterLab's own test for a conflict is off
    await save();
    savedText = text;
  }

  context.save = () => inTurn(async () => {
    const { path } = context;
    const storage = await drive.storage;
    const stored = await storage.getItem(path);
    if (!stored) return saveShown();
    const { content } = await drive.get(path, { content: true, format }).catch(() => stored);
    if ([savedText, shownText()].includes(textOf(content))) return saveShown();

    const changed = [...named([path]), " was changed somewhere else, such as in another tab."];
    if (shownText() === savedText) {
      await context.revert();
      context.model.dirty = false; // or the autosave would load it again at each change
      notice("This file has been loaded again", [[...changed, " This tab now shows those changes."]], path);
      return;
    }
    // The open document follows a renamed file, so the student can go on typing.
    const beside = await pathBeside(drive, path, "second copy");
    await drive.rename(path, beside);
    await storage.setItem(path, stored);
    await saveShown();
    notice("You now have two copies of this file", [
      [...changed, " Those changes are still in that file."],
      ["Your work in this tab is now saved in ", ...named([beside]), "."],
      ["Nothing has been lost. Compare the two files, and continue in one of them."],
    ], path);
  });
}
