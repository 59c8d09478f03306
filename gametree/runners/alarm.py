"""An alarm that rings when a task in a browser is near a limit, so that polling can wait.

Polling makes a search nearly twice as slow. A browser has no thread and no timer that could
interrupt Python. But at about every 50th call or loop iteration, Pyodide reads item 0 of its
"interrupt buffer" to look for Ctrl+C. Our buffer tests the limits whenever that item is read.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any

# `outer` is the buffer that was there before, if any. It keeps working.
_NEW_BUFFER = """(pyodide, maxHeap, maxStack) => ({
    outer: pyodide.Py_EmscriptenSignalBuffer,
    ringIn(seconds) { this.deadline = performance.now() + 1000 * seconds; },
    get 0() {
        const isDue = performance.now() >= this.deadline
            || pyodide.HEAP8.length > maxHeap
            || -pyodide._emscripten_stack_get_current() > maxStack;
        if (isDue) this.ring();
        return this.outer?.[0] ?? 0;
    },
    set 0(value) { if (this.outer) this.outer[0] = value; },
})"""


class Alarm:
    """Rings once its time has come, or `megabytes_held()` or `stack_bytes()` has passed a limit."""

    def __init__(self, megabytes: float, stack_bytes: int) -> None:
        self._pyodide = import_module("pyodide_js")
        self._buffer = _buffer_maker()(self._pyodide._module, megabytes * 2**20, stack_bytes)

    def ring_in(self, seconds: float) -> None:
        """Set the alarm's time, in place of any earlier one."""
        self._buffer.ringIn(seconds)

    @contextmanager
    def calling(self, ring: Callable[[], object]) -> Iterator[None]:
        """Call `ring` again and again while the alarm rings in the `with` block.

        It must not be written in Python, because the task may be at the recursion limit.
        """
        self._buffer.ring = proxy = import_module("pyodide.ffi").create_proxy(ring)
        self._pyodide.setInterruptBuffer(self._buffer)
        try:
            yield
        finally:
            self._pyodide.setInterruptBuffer(self._buffer.outer)
            proxy.destroy()


@cache
def _buffer_maker() -> Any:
    return import_module("pyodide.code").run_js(_NEW_BUFFER)
