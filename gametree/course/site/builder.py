"""Building a JupyterLite site from notebooks."""

import ast
import hashlib
import json
import os
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from urllib.parse import quote

from gametree.course.materials import module_names
from gametree.course.notebooks import parse_notebook
from gametree.course.output import Output, write_files
from gametree.course.site import contents, pyodide, versions, wheels
from gametree.course.statements import UNPARSABLE, read_cells

# Any other extension that is installed here would want a server, or add to the download.
EXTENSIONS = (
    "@jupyterlite/pyodide-kernel-extension",
    "@jupyter-widgets/jupyterlab-manager",
    "anywidget",
)
AUTOSAVE_SECONDS = 3
_HARMLESS = re.compile(r"\..*|CNAME|README.*|LICENSE.*|Thumbs\.db|desktop\.ini")
_KERNEL = f"{EXTENSIONS[0]}:kernel"
# Pyodide reads a relative address from its worker, in extensions/@jupyterlite/NAME/static/.
_ROOT_FROM_WORKER = "../../../../"


class Site(NamedTuple):
    """A summary of a site that has been built."""

    notebooks: list[str]
    beside: list[str]  # modules and data
    megabytes: float
    warnings: list[str]


def build_site(
    notebooks: Sequence[Path],
    out: Path,
    *,
    solutions: bool,
    local_pyodide: Path | None,
    include: Sequence[Path] = (),
    overwrite: bool = False,
) -> Site:
    """Build a site in the folder `out`. If `notebooks` is empty, the site has the lessons."""
    extensions = [*map(_extension, EXTENSIONS), Path(__file__).with_name("extension")]
    output = Output(out, "site", overwrite)
    others = sorted(p.name for p in out.glob("*") if not _HARMLESS.fullmatch(p.name))
    if output.is_new and others and not overwrite:
        raise FileExistsError(
            f"{out} already holds other files, such as {others[0]}, which would be published with "
            "the site. Name a new or empty folder, or add --overwrite to build among them."
        )
    if include and not notebooks:
        raise ValueError("--include adds files to your own notebooks. Name a notebook too.")
    if notebooks:
        shown, warnings = contents.own_notebooks(notebooks, include, solutions, out)
    else:
        shown, warnings = contents.lessons(solutions), []
    names = [name for name in shown if name.endswith(".ipynb")]
    files, settings = {".nojekyll": b""}, dict[str, Any]()
    if local_pyodide:
        imports = {name: _imports(name, content) for name, content in shown.items()}
        known = {"gametree", *wheels.NEEDED, *filter(find_spec, wheels.OPTIONAL)}
        wanted = {"matplotlib"}.union(*imports.values()) - known
        bundled, modules = pyodide.local_files(local_pyodide, wanted)
        known |= {*modules, *sys.stdlib_module_names, *(Path(n).parts[0] for n in shown)}
        for module in sorted(m for m in wanted if not {m, f"{m}.py"} & known):
            users = ", ".join(name for name in shown if module in imports[name]) or "plots"
            warnings.append(
                f"{local_pyodide} lacks {module}, or a package that it needs. It is for {users}."
            )
        files |= {f"static/pyodide/{name}": content for name, content in bundled.items()}
        settings = {"pyodideUrl": "./static/pyodide/pyodide.mjs", "disablePyPIFallback": True}
    # The folder is named after the content, so that a browser never uses an outdated cached wheel.
    packages = {
        f"wheels/{hashlib.sha256(content).hexdigest()[:8]}/{name}": content
        for name, content in wheels.wheels(contents.lessons(solutions and not notebooks)).items()
    }
    settings["loadPyodideOptions"] = {
        "packages": [_ROOT_FROM_WORKER + quote(name) for name in packages],
        "env": {"PYTHONHASHSEED": "0"},  # as in a worker process
    }
    stamped, stamps = versions.stamp_files(shown)
    files |= packages | _jupyterlite(stamped, extensions, settings)
    files |= versions.stamp_listings(files, stamps)
    opening = f"location.replace('lab/index.html?path={quote(names[0])}');".encode()
    files["index.html"] = files["index.html"].replace(
        b"await import('./config-utils.js');", opening
    )
    output.replace_all(files)
    megabytes = sum(map(len, files.values())) / 1e6
    return Site(names, [name for name in shown if name not in names], megabytes, warnings)


def _extension(name: str) -> Path:
    """Return the folder of an installed JupyterLab extension, or raise ImportError."""
    if find_spec("jupyterlite_core") and find_spec("jupyterlite_pyodide_kernel"):
        from jupyter_core.paths import jupyter_path

        for place in (
            f"{sys.prefix}/share/jupyter/labextensions",
            *jupyter_path("labextensions"),
        ):
            if Path(place, name, "package.json").is_file():
                return Path(place, name)
    raise ImportError(
        "A site needs JupyterLite. Install gametree with its extra [site], or run: "
        f'"{sys.executable}" -m pip install "ipywidgets>=8.1" "jupyterlite-pyodide-kernel==0.8.*"'
    )


def _imports(name: str, content: bytes) -> set[str]:
    """Return the top-level modules that a notebook or a Python file imports."""
    trees: list[ast.AST] = []
    if name.endswith(".ipynb"):
        trees += [s.node for s in read_cells(parse_notebook(content.decode())).statements]
    elif name.endswith(".py"):
        with suppress(*UNPARSABLE):
            trees.append(ast.parse(content))
    return {module.partition("/")[0] for tree in trees for module in module_names(tree)}


def _jupyterlite(
    shown: Mapping[str, bytes], extensions: Sequence[Path], kernel: dict[str, Any]
) -> dict[str, bytes]:
    """Run JupyterLite's build, and return the site's files by name.

    The build runs in a temporary folder, because JupyterLite may empty its output folder.
    """
    page = {
        "appName": "gametree",
        "exposeAppInBrowser": True,
        "litePluginSettings": {_KERNEL: kernel},
        "settingsOverrides": {
            "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": AUTOSAVE_SECONDS},
            # This leaves room to tell "hw.ipynb" from "hw (new version).ipynb".
            "@jupyterlab/filebrowser-extension:browser": {"showLastModifiedColumn": False},
        },
    }
    build = {
        "apps": ["lab"],
        "contents": ["contents"],
        "federated_extensions": list(map(str, extensions)),
        "ignore_contents": ["^$"],  # by default it would drop a folder called lib or build
        "ignore_sys_prefix": True,
        "no_sourcemaps": True,
        "no_unused_shared_packages": True,
        "output_dir": "site",
    }
    sources = {f"contents/{name}": content for name, content in shown.items()} | {
        "jupyter-lite.json": json.dumps({"jupyter-config-data": page}).encode(),
        "jupyter_lite_config.json": json.dumps({"LiteBuildConfig": build}).encode(),
    }
    with TemporaryDirectory(prefix="gametree-site-") as home:
        write_files(Path(home), sources)
        env = {name: value for name, value in os.environ.items() if "JUPYTERLITE" not in name}
        command = [sys.executable, "-X", "utf8", "-m", "jupyterlite_core", "build"]
        done = subprocess.run(command, cwd=home, env=env, capture_output=True)
        if done.returncode:
            said = (done.stdout + done.stderr).decode("utf-8", "replace")[-1500:]
            raise OSError(f"JupyterLite could not build the site. It said:\n{said}")
        site = Path(home, "site")
        paths = [path for path in site.rglob("*") if path.is_file()]
        return {path.relative_to(site).as_posix(): path.read_bytes() for path in paths}
