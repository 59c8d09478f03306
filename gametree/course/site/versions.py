"""Stamps that tell a browser which version of a file it has copied, and whether that was edited.

extension/corrections.js reads them. A stamp depends only on the file's name and content, so a site
that is built again with no changes has the same stamps.
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from typing import Any, TypeAlias
from zlib import crc32

from gametree.course.notebooks import Notebook, notebook_bytes, parse_notebook

STAMP = "gametree_site"

Stamp: TypeAlias = dict[str, Any]


def stamp_files(shown: Mapping[str, bytes]) -> tuple[dict[str, bytes], dict[str, Stamp]]:
    """Return the files, with a stamp in each notebook's metadata, and all the stamps by name."""
    files, stamps = dict(shown), dict[str, Stamp]()
    for name, content in shown.items():
        stamps[name] = _stamp(name, content, content)
        if name.endswith(".ipynb"):
            with suppress(ValueError):  # an included file may be a broken notebook
                notebook = parse_notebook(content)
                # Some editors give the cells new ids at every save.
                cells = json.dumps([{**c, "id": ""} for c in notebook["cells"]], sort_keys=True)
                stamps[name] = _stamp(name, cells.encode(), _text(notebook).encode())
                notebook["metadata"][STAMP] = stamps[name]
                files[name] = notebook_bytes(notebook)
    return files, stamps


def stamp_listings(site: Mapping[str, bytes], stamps: Mapping[str, Stamp]) -> dict[str, bytes]:
    """Return the site's listings of folders, with a stamp in each file's entry.

    JupyterLite makes the browser's copy of a file from that entry, so the copy gets the stamp too.
    """
    listings = {}
    for name, content in site.items():
        if re.fullmatch(r"api/contents/(.*/)?all\.json", name):
            listing = json.loads(content)
            for entry in listing["content"]:
                entry[STAMP] = stamps.get(entry["path"])
            listings[name] = json.dumps(listing).encode()
    return listings


def _stamp(name: str, whole: bytes, editable: bytes) -> Stamp:
    return {"path": name, "version": sha256(whole).hexdigest()[:16], "checksum": crc32(editable)}


def _text(notebook: Notebook) -> str:
    """Return what a student can edit. `textOf` in extension/copies.js must agree."""
    cells = [f"{c['cell_type']}\0{c['source']}" for c in notebook["cells"] if c["source"]]
    return "\0".join(cells)
