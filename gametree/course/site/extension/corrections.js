// JupyterLite shows the browser's copy of a file in place of the site's, even if the site's is newer.
// So when the page loads, each outdated copy is replaced if it was never edited. Otherwise it is left
// alone, and the new version is put beside it. versions.py makes the stamps that tell which is which.

import { inTurn, pathBeside, textOf } from "./copies.js";
import { button, named, notice, table } from "./notice.js";

const STAMP = "gametree_site";
const TOLD = "gametree_told"; // on a copy: the site's version that the student has been told about

// A notebook carries its stamp inside it, so the stamp survives a download and an upload.
const stampHolder = (copy) => (copy.type === "notebook" ? copy.content?.metadata : copy) ?? {};

export async function offerCorrections(app, drive) {
  const storage = await drive.storage;
  const changes = await inTurn(() => updateCopies(drive, storage));
  // The page must not wait for the student's OK. Until that is given, each visit tells them again.
  if (changes.length) tell(app, changes).then(() => inTurn(() => markAsTold(storage, changes)));
}

function tell(app, changes) {
  const offers = changes.filter(({ kept }) => kept.length);
  const replaced = changes.flatMap((change) => change.replaced);
  const link = (path) => button(path, () => app.commands.execute("docmanager:open", { path }));
  const rows = offers.map(({ kept, newPath, certain }) =>
    [named(kept), [link(newPath), certain ? "" : " It may be the version that you started from."]]);
  const isNotebook = ({ path }) => path.endsWith(".ipynb");
  const parts = [
    offers.length && ["Your work is safe. Your own copy stays as it is, and the new version is a separate file."],
    offers.length && [table(["Your copy", "New version (click to open)"], rows)],
    offers.some(isNotebook) && ["To continue in the new version of a notebook, copy your answers into it."],
    offers.some((offer) => !isNotebook(offer) && offer.kept.includes(offer.path))
      && ["Notebooks still read your copy of a module or a data file, so copy the corrections into it."],
    replaced.length && ["You had not edited ", ...named(replaced), `, so ${replaced.length > 1 ? "they have" : "it has"} been updated.`],
  ];
  const certain = changes.some((change) => change.certain);
  return notice(`The course ${certain ? "has" : "may have"} been updated`, parts.filter(Boolean));
}

async function markAsTold(storage, changes) {
  for (const { kept, version } of changes) {
    for (const path of kept) {
      const copy = await storage.getItem(path);
      if (copy) await storage.setItem(path, { ...copy, [TOLD]: version });
    }
  }
}

async function updateCopies(drive, storage) {
  // A drive that stores nothing shows the site's own files.
  const site = new drive.constructor({ localforage: { createInstance: () => ({ getItem: () => null }) } });
  const siteStamp = async (path) => (await site.get(path).catch(() => null))?.[STAMP];
  const store = (path, file) =>
    storage.setItem(path, { ...file, path, name: path.split("/").pop(), last_modified: new Date().toISOString() });

  const copiesOf = new Map();
  for (const path of await storage.keys()) {
    let copy = await storage.getItem(path);
    if (copy.type === "notebook" && copy.format !== "json") { // it was uploaded, and not saved since
      copy = await drive.get(path, { content: true, format: "json" }).catch(() => copy);
    }
    const own = stampHolder(copy)[STAMP];
    const current = (await siteStamp(path)) ?? (own && (await siteStamp(own.path)));
    if (!current || copy.type === "directory") continue;
    const stamp = own?.path === current.path ? own : await recognise(drive, copy, current);
    const entry = { path, stamp, told: copy[TOLD], unedited: isUnedited(copy, stamp) };
    copiesOf.set(current, [...(copiesOf.get(current) ?? []), entry]);
  }

  const changes = [];
  for (const [{ path, version }, copies] of copiesOf) {
    const outdated = copies.filter((copy) => copy.stamp?.version !== version && copy.told !== version);
    if (!outdated.length) continue;
    const file = await site.get(path, { content: true });
    const replaced = outdated.filter((copy) => copy.unedited).map((copy) => copy.path);
    const kept = outdated.filter((copy) => !copy.unedited);
    for (const copy of replaced) await store(copy, file);
    let newPath = copies.some((copy) => copy.path === path)
      ? (replaced[0] ?? copies.find((copy) => copy.stamp?.version === version)?.path)
      : path;
    if (!newPath) await store((newPath = await pathBeside(drive, path, "new version")), file);
    changes.push({
      path,
      version,
      newPath,
      kept: kept.map((copy) => copy.path),
      replaced: replaced.filter((copy) => !kept.length || copy !== newPath),
      certain: kept.every((copy) => copy.stamp || copy.told),
    });
  }
  return changes;
}

// Give the current stamp to a copy that has none, if the copy once held the current text.
// JupyterLite keeps a checkpoint of a file as it was when first opened, until the fifth save by hand.
async function recognise(drive, copy, current) {
  const checkpoints = (await (await drive.checkpoints).getItem(copy.path)) ?? [];
  if (![copy, ...checkpoints].some((earlier) => isUnedited(earlier, current))) return undefined;
  stampHolder(copy)[STAMP] = current;
  await (await drive.storage).setItem(copy.path, copy);
  return current;
}

function isUnedited({ type, content, format }, stamp) {
  const bytes = format === "base64"
    ? Uint8Array.from(atob(content), (character) => character.charCodeAt(0))
    : new TextEncoder().encode(type === "notebook" ? textOf(content) : content);
  return crc32(bytes) === stamp?.checksum;
}

// The browser's own digests are missing on a plain http address.
function crc32(bytes) {
  let sum = ~0;
  for (const byte of bytes) {
    sum ^= byte;
    for (let bit = 0; bit < 8; bit++) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum >>> 0;
}
