"""A built site, served from a sub-folder and opened in Chromium with no way out."""

import secrets
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from lab import PATIENCE, SCREEN, command, finish

PYODIDE = Path(sys.prefix, "pyodide")  # made by local_pyodide.py
PANEL = "window.jupyterapp?.shell.currentWidget"


class Host(SimpleHTTPRequestHandler):
    """It is the browser's proxy too, so it sees and refuses every request for another host."""

    def do_GET(self):
        if self.path.startswith(self.server.folder) or self.path == "/favicon.ico":
            super().do_GET()
        else:
            self.do_CONNECT()

    def do_CONNECT(self):
        if not self.path.startswith("content-autofill."):  # Chromium's own, for any page
            self.server.outside.append(self.path)
        self.send_error(403)

    def end_headers(self):
        self.send_header("Cache-Control", "max-age=600")  # as GitHub Pages does
        super().end_headers()

    def log_message(self, *_):
        pass


class Student:
    def __init__(self, page, address, outside):
        self.page, self.address, self.outside = page, address, outside

    def wait_for(self, name, kernel=True):
        self.page.wait_for_function(
            f"""([name, kernel]) => {PANEL}?.context?.path === name && {PANEL}.context.isReady
                && (!kernel || {PANEL}.sessionContext.session?.kernel?.status === "idle")""",
            arg=[name, kernel],
            timeout=PATIENCE,
        )

    def open(self, name, kernel=True):
        command(self.page, "docmanager:open", path=name)
        self.wait_for(name, kernel)

    def go_to(self, name):
        """Load the site afresh, without the documents that were open before."""
        query = f"path={name}&workspace={secrets.token_hex(4)}"
        self.page.goto(f"{self.address}lab/index.html?{query}", timeout=PATIENCE)
        self.wait_for(name, kernel=False)

    def new_tab(self):
        return Student(self.page.context.new_page(), self.address, self.outside)

    def type(self, text):
        """Add text at the end of the open file, or of a notebook's first code cell."""
        self.page.locator(":is(.jp-CodeCell, .jp-FileEditor) .cm-content:visible").first.click()
        self.page.keyboard.press("Control+End")
        self.page.keyboard.type(text)

    def save(self):
        self.page.keyboard.press("Control+s")
        self.wait_until_saved()

    def files(self):
        """The text of each file in the file list, whether it is the browser's or the site's."""
        return self.page.evaluate(
            """async () => {
                const read = async (path) => {
                    const { type, content } = await window.jupyterapp.serviceManager.contents
                        .get(path, { content: true });
                    const sources = content.cells?.flatMap((cell) => cell.source).join("");
                    if (type !== "directory") return [[path, sources ?? content]];
                    return (await Promise.all(content.map((file) => read(file.path)))).flat();
                };
                return Object.fromEntries(await read(""));
            }"""
        )

    @property
    def notice(self):
        return self.page.locator(".gt-notice")

    def open_in_same_kernel(self, name):
        """A second Pyodide would take as long to start as the first."""
        self.run("", "%reset -f")
        kernel = self.page.evaluate(f"{PANEL}.sessionContext.session.kernel.id")
        command(self.page, "docmanager:open", path=name, kernel={"id": kernel})
        self.wait_for(name)

    def wait_until_saved(self):
        self.page.wait_for_function(f"!{PANEL}.context.model.dirty")

    def end_kernel(self):
        """It would only take the processor from the next notebook's."""
        self.page.wait_for_function(f"{PANEL}.sessionContext.session?.kernel", timeout=PATIENCE)
        self.page.evaluate(f"void {PANEL}.sessionContext.shutdown()")

    def cells(self):
        return self.page.evaluate(f"{PANEL}.content.model.toJSON().cells")

    def run(self, containing, source=None):
        """Run the first code cell that contains this text, as `source` if given."""
        number = next(
            n
            for n, cell in enumerate(self.cells())
            if cell["cell_type"] == "code" and containing in cell["source"]
        )
        return self.run_number(number, source)

    def run_number(self, number, source=None, patience=PATIENCE):
        finish(
            self.page,
            f"""async ([number, source]) => {{
                const notebook = {PANEL}.content;
                notebook.activeCellIndex = number;
                if (source !== null) notebook.activeCell.model.sharedModel.setSource(source);
                await notebook.scrollToItem(number, "start");
                await window.jupyterapp.commands.execute("notebook:run-cell").catch(() => {{}});
            }}""",
            [number, source],
            patience,
        )
        return self.cells()[number]["outputs"]

    @property
    def output(self):
        """What the latest cell shows."""
        return self.page.locator(".jp-NotebookPanel:visible .jp-mod-active .jp-OutputArea").first


@contextmanager
def visit(browser, root, folder, **options):
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Host, directory=root))
    server.folder, server.outside = f"/{folder}/", []
    server.socket.listen(128)  # a page asks for dozens of files at once
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    proxy = {"server": address, "bypass": "127.0.0.1"}
    context = browser.new_context(viewport=SCREEN, proxy=proxy, **options)
    try:
        page = context.new_page()
        page.goto(address + server.folder, timeout=PATIENCE)
        yield Student(page, address + server.folder, server.outside)
    finally:
        context.close()
        server.shutdown()
        server.server_close()
