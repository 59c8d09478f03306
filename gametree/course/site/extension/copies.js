// The student's copies of files. JupyterLite keeps them in the browser, by path, in `drive.storage`.

let latest = Promise.resolve();

// Run `job` when no other job is running. Only https and localhost have locks that span tabs.
export function inTurn(job) {
  const result = latest.then(() => (navigator.locks ? navigator.locks.request("gametree", job) : job()));
  latest = result.catch(() => {});
  return result;
}

// What a student can type into a notebook or a text file. Running a notebook leaves this the same,
// although it adds outputs and perhaps an empty cell. `_text` in versions.py must agree.
export function textOf(content) {
  const cells = content.cells?.map((cell) => [cell.cell_type, [cell.source].flat().join("")]);
  const text = cells?.filter(([, source]) => source).flat().join("\0") ?? String(content);
  return text.replace(/\r\n?/g, "\n");
}

// Return a path that no file has, such as "hw (label).ipynb" or "hw (label 2).ipynb".
export async function pathBeside(drive, path, label) {
  const [, stem, suffix] = path.match(/^(.*?)(\.[^./]*)?$/);
  for (let number = 1; ; number++) {
    const beside = `${stem} (${label}${number > 1 ? ` ${number}` : ""})${suffix ?? ""}`;
    if (!(await drive.get(beside).catch(() => null))) return beside;
  }
}
