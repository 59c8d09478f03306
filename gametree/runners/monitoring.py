"""Watching code that runs in this process: polling it, and measuring its time and memory.

Inside `with polled(poll):`, the running code calls `poll(frame)` from time to time. This needs no
thread and no signal. Code that never ends must loop or call functions, so only those two events
are watched. `poll` returns how many events may pass before it is called again. If it raises an
exception, that is raised in the running code. Polling then continues, so code that catches the
exception can be given it again.
"""

import dis
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

from gametree.runners.alarm import Alarm
from gametree.runners.source import is_own_file

IN_BROWSER = sys.platform == "emscripten"

Poll = Callable[[FrameType], int]

# The loops in these parts of gametree always end soon, and polling them would be too slow.
_UNPOLLED_PATHS = tuple(
    str(Path(__file__).parents[1] / name) for name in ("games", "board.py", "runners", "horizon.py")
)
# The real functions. A task sees replacements for them.
_settrace, _gettrace, _process_time = sys.settrace, sys.gettrace, time.process_time
_monitoring: Any = getattr(sys, "monitoring", None)  # since Python 3.12


@contextmanager
def _poll_by_monitoring(poll: Poll, alarm: Alarm | None) -> Iterator[None]:
    """Call `poll` now and then, at function starts and loop jumps in the `with` block.

    With an `alarm`, begin only when it rings. This uses `sys.monitoring`, which needs Python 3.12
    or later.
    """
    countdown = 0

    def on_start(code: Any, _: int) -> object:
        nonlocal countdown
        if (countdown := countdown - 1) > 0:
            return None
        if not is_own_file(code.co_filename):
            return _monitoring.DISABLE
        countdown = poll(sys._getframe(1))
        return None

    def on_jump(code: Any, source: int, target: int) -> object:
        nonlocal countdown
        if (countdown := countdown - 1) > 0:
            return None
        if target > source or code.co_filename.startswith(_UNPOLLED_PATHS):
            return _monitoring.DISABLE
        countdown = poll(sys._getframe(1))
        return None

    tool = next(n for n in (4, 3, 2, 1, 0, 5) if _monitoring.get_tool(n) in (None, "gametree"))
    if _monitoring.get_tool(tool) is None:
        _monitoring.use_tool_id(tool, "gametree")
    callbacks = {_monitoring.events.PY_START: on_start, _monitoring.events.JUMP: on_jump}
    outer = {event: _monitoring.register_callback(tool, event, f) for event, f in callbacks.items()}
    outer_events = _monitoring.get_events(tool)
    begin = partial(_monitoring.set_events, tool, sum(callbacks))
    try:
        with alarm.calling(begin) if alarm else nullcontext(begin()):
            yield
    finally:
        _monitoring.set_events(tool, outer_events)
        for event, callback in outer.items():
            _monitoring.register_callback(tool, event, callback)


class _TraceRestorer:
    """Turns tracing on again after a trace function has raised an exception.

    When a trace function raises, Python turns tracing off and then clears the frame's `f_trace`. We
    store this object in `f_trace` just before, so that its `__del__` runs at that moment.
    """

    def __init__(self, frame: FrameType, on_call: Any, on_line: Any) -> None:
        self.frame, self.on_call, self.on_line = frame, on_call, on_line

    def __del__(self) -> None:
        self.frame.f_trace = self.on_line
        _settrace(self.on_call)


# At the recursion limit, Python cannot call the trace function, and turns tracing off permanently.
# `isinstance` uses one level of recursion for each level of this tuple, so testing against it
# raises the RecursionError a little earlier, while tracing still works.
_NESTED_TUPLE: Any = ()
for _ in range(12):
    _NESTED_TUPLE = (_NESTED_TUPLE,)


def _backward_jumps(code: CodeType) -> set[int]:
    """Return the length of each backward jump in `code`. The set is empty if it has no loop."""
    pairs = zip(code.co_code[::2], code.co_code[1::2], strict=True)
    return {length for operation, length in pairs if "BACKWARD" in dis.opname[operation]}


@contextmanager
def _poll_by_tracing(poll: Poll, alarm: Alarm | None) -> Iterator[None]:
    """Poll the code in the `with` block through `sys.settrace`, on Python 3.11.

    The stepper and the checker set trace functions too, but Python has room for only one. So
    `sys.settrace` is replaced inside the block, and our trace function calls theirs. That cannot
    wait for an alarm.
    """
    countdown, task_tracer = 0, None
    # For the id of each code object: the object itself (so that its id is not reused), the trace
    # function for its frames, and whether it must be traced one instruction at a time.
    tracers: dict[int, tuple[Any, Any, bool]] = {}

    def on_line(frame: FrameType, event: str, _: object) -> Any:
        nonlocal countdown
        if (countdown := countdown - 1) <= 0 and event in ("line", "opcode"):
            try:
                countdown = poll(frame)
            except BaseException:
                frame.f_trace = _TraceRestorer(frame, on_call, on_line)  # type: ignore[assignment]
                raise

    def combined(theirs: Any, ours: Any) -> Any:
        def on_both(frame: FrameType, event: str, argument: object) -> None:
            nonlocal theirs
            try:
                if task_tracer and event != "opcode":
                    theirs = theirs(frame, event, argument) or theirs
            except BaseException:
                frame.f_trace = _TraceRestorer(frame, on_call, ours)  # type: ignore[assignment]
                raise
            if ours:
                ours(frame, event, argument)

        return on_both

    def on_call(frame: FrameType, event: str, _: object) -> Any:
        nonlocal countdown
        try:
            try:
                isinstance(None, _NESTED_TUPLE)
            except RecursionError:
                raise RecursionError("maximum recursion depth exceeded") from None
            if (known := tracers.get(id(code := frame.f_code))) is None:
                jumps = (
                    set() if code.co_filename.startswith(_UNPOLLED_PATHS) else _backward_jumps(code)
                )
                known = tracers[id(code)] = code, on_line if jumps else None, 1 in jumps
            if known[2]:  # `while True: pass` jumps to itself, which causes no line event
                frame.f_trace_opcodes = True
            if (countdown := countdown - 1) <= 0 and is_own_file(code.co_filename):
                countdown = poll(frame)
            if (
                task_tracer
                and code.co_filename != __file__
                and (theirs := task_tracer(frame, event, None))
            ):
                return combined(theirs, known[1])
        except BaseException:
            frame.f_trace = _TraceRestorer(frame, on_call, None)  # type: ignore[assignment]
            raise
        return known[1]

    def settrace(tracer: Any) -> None:
        nonlocal task_tracer
        task_tracer = tracer

    outer = sys.settrace, sys.gettrace, _gettrace()
    vars(sys).update(settrace=settrace, gettrace=lambda: task_tracer)
    _settrace(on_call)
    try:
        yield
    finally:
        _settrace(outer[2])
        vars(sys).update(settrace=outer[0], gettrace=outer[1])


polled = _poll_by_monitoring if _monitoring else _poll_by_tracing
# About how many times longer a search takes when polled. A browser gets twice as long again.
SLOWDOWN = (2 if _monitoring else 5) * (2 if IN_BROWSER else 1)


def task_time() -> float:
    """Return the CPU time used so far, corrected for the cost of polling.

    With this clock, a time limit allows about as much work as it would in a worker process.
    """
    return _process_time() / SLOWDOWN


def megabytes_held() -> float:
    """Return how much memory this process holds, or 0 if that cannot be measured.

    In a browser the number never falls, because freed memory is kept for reuse.
    """
    with suppress(ImportError, AttributeError):
        if IN_BROWSER:
            return float(import_module("pyodide_js")._module.HEAP8.length / 2**20)
        return float(import_module("psutil").Process().memory_info().rss / 2**20)
    with suppress(OSError, AttributeError):  # Windows has no sysconf
        pages = int(Path("/proc/self/statm").read_bytes().split()[1])
        return float(pages * os.sysconf("SC_PAGE_SIZE") / 2**20)
    return 0


def stack_bytes() -> int:
    """Return the size of the C stack in a browser. Only the difference of two results is useful."""
    return -int(_stack_pointer()())


@cache
def _stack_pointer() -> Any:
    """Return Pyodide's function that reads the stack pointer."""
    module = import_module("pyodide_js")._module
    return getattr(module, "_emscripten_stack_get_current", int)  # without it, int() gives 0
