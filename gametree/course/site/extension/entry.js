// The site's own JupyterLab extension. JupyterLab expects a bundler's "container", which is only an
// object with `init` and `get`, so this one is written by hand and needs no build.

(() => {
  // The browser's HTTP cache could hide a corrected file for days, so always ask the host.
  const root = new URL("../..", document.currentScript.src).href;
  const published = [`${root}files/`, `${root}api/contents/`];
  const fetchAsUsual = window.fetch;
  window.fetch = (address, options) => {
    const fresh = published.some((folder) => String(address).startsWith(folder));
    return fetchAsUsual(address, fresh ? { ...options, cache: "no-cache" } : options);
  };

  let shared;
  const library = async (name) => (await Object.values(shared[name])[0].get())();

  async function plugins() {
    const [services, documents, { offerCorrections }, { guardSaves }] = await Promise.all([
      library("@jupyterlab/services"),
      library("@jupyterlab/docmanager"),
      import("./corrections.js"),
      import("./saving.js"),
    ]);
    const drive = services.IDefaultDrive;
    return [
      // JupyterLab opens no document until every `activate` has finished.
      { id: "gametree:corrections", autoStart: true, requires: [drive], activate: offerCorrections },
      { id: "gametree:saving", autoStart: true, requires: [drive, documents.IDocumentWidgetOpener], activate: guardSaves },
    ];
  }

  (window._JUPYTERLAB ??= {}).gametree = {
    init: (scope) => { shared = scope; },
    get: () => plugins().then((list) => () => list),
  };
})();
