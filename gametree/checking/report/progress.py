"""The line that a notebook shows while a check runs."""

import linecache
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from time import monotonic
from typing import Any

from gametree.checking.exercises.cases import Batch
from gametree.wording import REFRESH_SECONDS, count


def notebook_display() -> Any:
    """Return the module `IPython.display` in a notebook, and None anywhere else."""
    ipython = sys.modules.get("IPython")
    return ipython.display if ipython and hasattr(ipython.get_ipython(), "kernel") else None


class Progress:
    """Shows how far the check of the function `name` has come.

    `cell` is the file name of the code that called `check`. Without it, and outside a notebook,
    nothing is shown.
    """

    def __init__(self, name: str = "", cell: str = "") -> None:
        self._name, self._cell, self._shown_at = name, cell, 0.0
        self._display: Any = notebook_display() if cell else None
        self._line: Any = None

    def show(self, text: str) -> None:
        if self._display:
            data = {"text/plain": f"Checking {self._name}: {text}"}
            if self._line:
                self._line.update(data, raw=True)
            else:
                self._line = self._display.display(data, raw=True, display_id=True)
            self._shown_at = monotonic()

    def through(self, batches: Sequence[Batch], noun: str) -> Iterator[Batch]:
        """Yield the batches, and show the number of boards that no later batch asks about."""
        last = {case.position: n for n, batch in enumerate(batches) for case in batch.cases}
        finished, done = Counter(last.values()), 0
        for number, batch in enumerate(batches):
            if monotonic() - self._shown_at > REFRESH_SECONDS:
                self.show(f"{done:,} of {count(len(last), noun)} done.")
            yield batch
            done += finished[number]

    def close(self) -> None:
        """Remove the line.

        A notebook can remove only all of a cell's output. So if the cell holds more than this one
        call, the line is emptied instead.
        """
        if self._line:
            code = re.sub("#.*", "", "".join(linecache.getlines(self._cell))).strip()
            if re.fullmatch(r"[\w.]+\([^()]*\)", code):
                self._display.clear_output()
            else:
                self._line.update({"text/plain": ""}, raw=True)
