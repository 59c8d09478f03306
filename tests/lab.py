"""Real JupyterLab in real Chromium, at the size of a classroom projector."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import nbformat
import psutil
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

SCREEN = {"width": 1280, "height": 720}
PATIENCE = 180_000  # milliseconds
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# Colab drops what a widget sends while the kernel is idle. So does every page of these tests.
AS_COLAB = """() => {
    const { kernel } = jupyterapp.shell.currentWidget.sessionContext.session;
    const handle = kernel._handleMessage.bind(kernel), requests = new Set();
    window.dropped = [];
    kernel._handleMessage = async (message) => {
        const { header, parent_header: { msg_id: request }, content } = message;
        if (content.execution_state === "busy") requests.add(request);
        if (content.execution_state === "idle") requests.delete(request);
        if (header.msg_type.startsWith("comm_") && message.channel === "iopub" && !requests.size) {
            dropped.push(content.data);
        } else await handle(message);
    };
}"""
expect.set_options(timeout=30_000)


def find_chromium():
    names = (os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, filter(None, names))), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=FLAGS)
        yield browser
        browser.close()


def serious_findings(page, selector):
    """What axe-core finds seriously wrong inside `selector`."""
    violations = Axe().run(page, context=selector).response["violations"]
    return [
        (violation["id"], node["html"][:200])
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]


def point_on(page, selector, place=0, across=0.5, down=0.5):
    """Scroll to a drawn shape, and give a point on it. One script, as a redraw replaces it."""
    script = """([selector, place, across, down]) => {
        const shape = document.querySelectorAll(`.gt-scene svg ${selector}`)[place];
        shape?.scrollIntoViewIfNeeded();
        const box = shape?.getBoundingClientRect();
        return box && [box.x + across * box.width, box.y + down * box.height];
    }"""
    return page.wait_for_function(script, arg=[selector, place, across, down]).json_value()


def finish(page, script, argument=None, patience=PATIENCE):
    """Await an async script. Playwright itself would wait for ever, on a dialog for example."""
    page.evaluate(
        f"""(argument) => Promise.race([
            ({script})(argument),
            new Promise((_, fail) => setTimeout(fail, {patience}, new Error("Timeout"))),
        ])""",
        argument,
    )


def command(page, name, **arguments):
    script = "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }"
    finish(page, script, [name, arguments])


class Lab:
    command = staticmethod(command)

    def __init__(self, browser, folder, port, token):
        self.browser, self.folder, self.token = browser, folder, token
        self.address = f"http://127.0.0.1:{port}"

    def open(self, name):
        """Open a notebook that is in the folder, and wait for its kernel."""
        page = self.browser.new_page(viewport=SCREEN)
        space = secrets.token_hex(4)
        page.goto(f"{self.address}/lab/workspaces/{space}/tree/{name}?token={self.token}")
        page.wait_for_function(
            """() => {
                const panel = window.jupyterapp?.shell.currentWidget;
                return panel?.sessionContext?.session?.kernel?.status === "idle";
            }""",
            timeout=PATIENCE,
        )
        page.evaluate(AS_COLAB)
        return page

    def write(self, *cells):
        """Make a notebook of code cells, and return its page."""
        name = f"{secrets.token_hex(4)}.ipynb"
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, self.folder / name)
        return self.open(name)

    def run(self, *cells):
        page = self.write(*cells)
        self.command(page, "notebook:run-all-cells")
        return page

    def rerun(self, page, code):
        """Run other code in the first cell of a page."""
        page.evaluate(
            """(code) => {
                const notebook = jupyterapp.shell.currentWidget.content;
                notebook.activeCellIndex = 0;
                notebook.activeCell.model.sharedModel.setSource(code);
            }""",
            code,
        )
        self.command(page, "notebook:run-cell")


@contextmanager
def jupyterlab(browser, folder):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    token, home = secrets.token_hex(8), Path(folder) / ".jupyter"
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    server = subprocess.Popen(
        [
            *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root"),
            *("--ip=127.0.0.1", f"--port={port}", f"--IdentityProvider.token={token}"),
            "--LabApp.expose_app_in_browser=True",
            "--LabApp.news_url=None",
            "--LabApp.extension_manager=readonly",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        ],
        cwd=folder,
        env={**os.environ, **{place: str(home / place) for place in places}},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        _wait_for(port, server)
        yield Lab(browser, Path(folder), port, token)
    finally:
        with suppress(psutil.Error):
            for kernel in psutil.Process(server.pid).children(recursive=True):
                kernel.kill()
        server.kill()
        server.wait()


def _wait_for(port, server):
    for _ in range(600):
        with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
            return
        assert server.poll() is None, "JupyterLab did not start"
        time.sleep(0.2)
    raise TimeoutError("JupyterLab did not answer")
