"""The runner for places where no process can be started, such as a browser.

The task gets copies of its arguments and its own global state, and is polled as it runs. In a
browser, polling begins only when an `Alarm` says that the task is near a limit. When the task
passes a limit, its reply is made at once. After that, every loop and call in the user's code raises
`_Unwind`. So code that catches the exception cannot continue for long, while gametree's own
clean-up code runs normally.

This runner cannot stop one long C call, such as `sum(range(10**12))`, and it measures memory only
at calls and loop iterations. It does not undo what a task does to a library or a file.
"""

import builtins
import gc
import io
import os
import random
import re
import signal
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from threading import RLock, get_ident
from time import monotonic
from types import FrameType, ModuleType
from typing import Any, NoReturn
from weakref import WeakKeyDictionary, WeakValueDictionary

import cloudpickle

from gametree.runners import limits, worker
from gametree.runners.alarm import Alarm
from gametree.runners.interface import (
    WALL_CLOCK_FACTOR,
    Kind,
    Message,
    Reason,
    Runner,
    memory_limit_text,
    time_limit_text,
    unpack_plain,
)
from gametree.runners.monitoring import IN_BROWSER, megabytes_held, polled, stack_bytes, task_time
from gametree.runners.packing import pack, unpack
from gametree.runners.source import is_own_file, is_own_module

POLL_SECONDS = 0.002  # the interval between polls that we aim for
MAX_EVENTS = 24 if IN_BROWSER else 200  # calls and loop iterations between polls
CHECK_SECONDS = 0.02  # between checks of time and memory
GRACE_SECONDS = 0.5  # how long to wait for the user's own code to run, where raising is safest
HEAP_STEP_MEGABYTES = 64  # how much a task may add to a browser's heap that is already large
# Recursion through C, as in `functools.cache` or `max`, fills a browser's stack long before it
# reaches Python's limit, and that crashes Pyodide. Each level adds about 450 to `stack_bytes()`.
STACK_BYTES = 50_000
RECURSION_LIMIT = 1_000  # Python's default, counted from the start of the task
# A much higher limit could overflow the C stack and crash this process. Windows has less stack.
MAX_RECURSION_LIMIT = 2_000 if sys.platform == "win32" else 8_000

_ABSENT = object()
_one_at_a_time = RLock()
_library_names: set[str] = set()  # the modules that are known not to be the user's
# The real functions. A task sees replacements for them.
_get_limit, _set_limit = sys.getrecursionlimit, sys.setrecursionlimit
_real_sleep, _real_exit = time.sleep, os._exit


class InProcessRunner(Runner):
    """Runs tasks in this process.

    It behaves like `ProcessRunner`, except that `on_message` receives the messages only after the
    task has ended.
    """

    def __init__(self, *, megabytes: float = limits.MEGABYTES, plain: bool = False) -> None:
        self._megabytes = megabytes
        self._unpack = unpack_plain if plain else unpack
        self._environment: _Environment | None = None

    def start(self, module: str = "gametree") -> None:
        self._environment = self._environment or _Environment()

    def call(
        self,
        task: Callable[..., Any],
        *arguments: object,
        seconds: float,
        on_message: Callable[[Any], object] | None = None,
    ) -> Any:
        with _one_at_a_time:
            packed = pack((task, arguments))
            task_module = sys.modules.get(getattr(task, "__module__", ""))
            self.start()
            assert self._environment
            with self._environment.entered(task_module):
                job = _Job(seconds, self._megabytes)
                kind, body = job.run(packed)
        self.printed = job.printed
        if kind in (Kind.FINISHED, Kind.HALTED):
            self.close()
        if job.is_interrupted:
            raise KeyboardInterrupt
        for message in job.messages:
            if on_message:
                on_message(self._unpack(message))
        reply = self._unpack(body)
        if kind in (Kind.FAILED, Kind.HALTED):
            if reply[0] == "memory":
                gc.collect()  # the caller may have paused the collector
            raise self.stop_error(*reply)
        return reply

    def close(self) -> None:
        self._environment = None


class _Unwind(BaseException):
    """Raised inside a task that has been stopped, again and again until the task ends."""


class _Job(worker.Link):
    """One call of a task: its messages, its reply, and the time and memory that it has used."""

    def __init__(self, seconds: float, megabytes: float) -> None:
        self.seconds = seconds
        self.megabytes = megabytes
        self.printed = ""
        self.messages: list[bytes] = []
        self.is_interrupted = False
        self._reply: Message | None = None  # set as soon as the task is stopped
        self._is_making_reply = False
        self._thread = get_ident()
        self._events = 1  # how many to let pass before the next poll
        self._alarm: Alarm | None = None
        held = megabytes_held()
        if IN_BROWSER:
            # The heap never shrinks, so once it is large a task may add only a little.
            self._max_megabytes = max(megabytes, held + HEAP_STEP_MEGABYTES)
            self._max_stack = stack_bytes() + STACK_BYTES
            # The alarm may ring 50 levels of recursion late, so it is set for half of the stack.
            self._alarm = Alarm(self._max_megabytes, self._max_stack - STACK_BYTES // 2)
        else:
            self._max_megabytes = held + megabytes
        self._polled_at = self._checked_at = self._raised_at = monotonic()
        self.restart_clock(None)

    def run(self, packed: bytes) -> Message:
        """Run the packed task under the limits, and return its reply."""
        with ExitStack() as undo:
            undo.callback(setattr, worker, "link", worker.link)
            worker.link = self
            with suppress(ValueError):  # only the main thread gets signals
                if handler := signal.getsignal(signal.SIGINT):
                    signal.signal(signal.SIGINT, self._interrupt)
                    undo.callback(signal.signal, signal.SIGINT, handler)
            with suppress(_Unwind), polled(self._poll, self._alarm):
                reply = worker.run_task(packed)
                if self._seconds_used() > self.seconds:  # a long C call passed the limit
                    self.halt("time", time_limit_text(self.seconds), None)
        self.last_words = None
        return self._reply or reply

    def post(self, kind: bytes, body: bytes) -> None:
        if self._reply is not None:
            return
        if kind == Kind.PRINTED:
            self.printed += body.decode("utf-8", "replace")
        else:
            self.messages.append(body)

    def restart_clock(self, seconds: float | None) -> None:
        if seconds is not None:
            self.seconds = seconds
        self._wall_start = monotonic()
        self._cpu_start = task_time()
        self._slept = 0.0
        if self._alarm:  # the task is never charged more than the time that has passed
            self._alarm.ring_in(0 if self._reply else self.seconds)

    def end(self, reply: Callable[[], Message]) -> NoReturn:
        if self._alarm:
            self._alarm.ring_in(0)
        self._make_reply(reply)
        self._raised_at = monotonic()
        raise _Unwind

    def halt(self, reason: Reason, detail: str, where: FrameType | None) -> NoReturn:
        """Stop the task, with a reply that makes the runner raise `Stopped`."""
        self.end(lambda: (Kind.HALTED, worker.pack_failure(reason, detail, where)))

    def sleep(self, seconds: float) -> None:
        """Sleep for the task. If the sleep would pass the time limit, stop the task at once."""
        if self._reply or self._seconds_used() + seconds > self.seconds:
            self.halt("time", time_limit_text(self.seconds), sys._getframe())
        before = task_time()
        _real_sleep(seconds)
        self._slept += max(0, seconds - (task_time() - before))

    def _make_reply(self, reply: Callable[[], Message]) -> None:
        """Store `reply()` as the task's reply, unless the task has already been stopped."""
        if self._reply is None and not self._is_making_reply:
            limit = _get_limit()
            self._is_making_reply = True
            _set_limit(limit + 1000)  # the task may be at the limit
            try:
                self._reply = reply()
                self.last_words = None
                self._raised_at = monotonic()
            finally:
                self._is_making_reply = False
                with suppress(RecursionError):
                    _set_limit(limit)

    def _seconds_used(self) -> float:
        """Return the time charged to the task since its clock was last restarted."""
        waited = (monotonic() - self._wall_start) / WALL_CLOCK_FACTOR
        return max(task_time() - self._cpu_start + self._slept, waited)

    def _poll(self, frame: FrameType) -> int:
        """Check the limits, and return how many events may pass before the next poll.

        Once the task has been stopped, raise `_Unwind` in it.
        """
        if self._is_making_reply or get_ident() != self._thread:
            return 1
        now = monotonic()
        if self._reply is None:
            if IN_BROWSER and stack_bytes() > self._max_stack:
                raise RecursionError("maximum recursion depth exceeded")
            if now - self._polled_at < POLL_SECONDS:
                self._events = min(self._events + 1, MAX_EVENTS)
            else:
                self._events = self._events // 2 + 1
            self._polled_at = now
            if now - self._checked_at < CHECK_SECONDS:
                return self._events
            reason: Reason
            if self._seconds_used() > self.seconds:
                reason, detail = "time", time_limit_text(self.seconds)
            elif megabytes_held() > self._max_megabytes:
                reason, detail = "memory", memory_limit_text(self.megabytes)
            else:
                self._checked_at = now  # set last: a RecursionError may interrupt the checks
                return self._events
            self._make_reply(lambda: (Kind.HALTED, worker.pack_failure(reason, detail, frame)))
        # Freeing a long chain of exceptions would overflow a browser's stack.
        if handled := sys.exception():
            handled.__context__ = handled.__traceback__ = None
        if is_own_file(frame.f_code.co_filename):
            raise _Unwind
        if now - self._raised_at > GRACE_SECONDS:
            self._raised_at = now
            raise _Unwind
        return 1

    def _interrupt(self, *_: object) -> None:
        """Stop the task on Ctrl+C. The runner then raises KeyboardInterrupt in the caller."""
        self.is_interrupted = True
        self.end(lambda: (Kind.HALTED, b""))


# A library that a task imports may keep these two functions, so they must also work outside a task.
def _sleep(seconds: float) -> None:
    """Replace `time.sleep` in a task, so that sleeping counts towards the time limit."""
    if isinstance(worker.link, _Job):
        worker.link.sleep(seconds)
    else:
        _real_sleep(seconds)


def _exit_process(status: int = 1) -> None:
    """Replace `os._exit` and `os.abort` in a task, so that they end only the task."""
    if isinstance(worker.link, _Job):
        worker.link.halt("died", "it ended without warning, by os._exit() or os.abort()", None)
    _real_exit(status)


class _Environment:
    """The global state that a worker process would have for itself.

    It includes the user's modules, the standard streams and the random generators. What a task
    changes there is kept for the next task, and hidden from the caller.
    """

    def __init__(self) -> None:
        self._prints = worker.PrintCapture()
        self._random_states: dict[str, Any] = {}
        self._modules = {"__main__": ModuleType("__main__")}
        # For each module, the globals that have a different value inside a task.
        self._globals: dict[ModuleType, dict[str, Any]] = {
            builtins: dict(worker.BUILTINS),
            os: {"_exit": _exit_process, "abort": _exit_process},
            random: {},
            time: {"sleep": _sleep, "process_time": task_time},
            sys: {"path": sys.path[:], "breakpointhook": _ignore, "unraisablehook": _ignore},
            # With the caller's registries, a task would get the original classes, not copies.
            cloudpickle.cloudpickle: {
                "_DYNAMIC_CLASS_TRACKER_BY_CLASS": WeakKeyDictionary(),
                "_DYNAMIC_CLASS_TRACKER_BY_ID": WeakValueDictionary(),
            },
        }

    @contextmanager
    def entered(self, task_module: ModuleType | None) -> Iterator[None]:
        """Use the tasks' state inside the `with` block, and restore the caller's afterwards.

        `task_module` is the module that defines the task, which may assign its globals.
        """
        if (
            task_module
            and not is_own_module(task_module)
            and task_module.__name__.startswith("gametree.")
        ):
            self._globals.setdefault(task_module, {})
        self._prints.reset()
        self._globals[sys] |= {"stdout": self._prints, "stderr": self._prints}
        self._globals[sys] |= {"stdin": io.StringIO()}
        with ExitStack() as undo:
            undo.callback(_drop_our_finders, sys.meta_path[:])
            undo.callback(_restore_folder, os.getcwd())  # noqa: PTH109
            undo.callback(gc.enable if gc.isenabled() else gc.disable)
            undo.callback(sys.setprofile, sys.getprofile())
            undo.callback(sys.settrace, sys.gettrace())
            undo.enter_context(warnings.catch_warnings())
            gc.enable()
            self._swap_random_states(undo)
            self._swap_modules(undo)
            self._count_recursion_from_here(undo)
            for module, names in self._globals.items():
                undo.callback(_restore_globals, vars(module), dict(vars(module)), names)
                vars(module).update(names)
            if ipython := sys.modules.get("IPython.core.interactiveshell"):
                shell = ipython.InteractiveShell  # without an instance, display() only prints
                undo.callback(setattr, shell, "_instance", shell._instance)
                shell._instance = None
            yield

    def _swap_random_states(self, undo: ExitStack) -> None:
        """Give the tasks their own states for Python's and NumPy's random generators."""

        def swap(name: str, read: Any, write: Any, state: Any) -> None:
            self._random_states[name] = read()
            write(state)

        for name, getter, setter in (
            ("random", "getstate", "setstate"),
            ("numpy.random", "get_state", "set_state"),
        ):
            if module := sys.modules.get(name):
                read, write = getattr(module, getter), getattr(module, setter)
                undo.callback(swap, name, read, write, read())
                if name in self._random_states:
                    write(self._random_states[name])
                else:
                    module.seed()

    def _swap_modules(self, undo: ExitStack) -> None:
        """Hide the user's modules, so that a task imports them again as a worker process would."""

        def swap(modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
            taken = {}
            for name in sys.modules.keys() - _library_names:
                if name == "__main__" or is_own_module(sys.modules[name]):
                    taken[name] = sys.modules.pop(name)
                else:
                    _library_names.add(name)
            sys.modules.update(modules)
            return taken

        caller_modules = swap(self._modules)
        undo.callback(lambda: setattr(self, "_modules", swap(caller_modules)))

    def _count_recursion_from_here(self, undo: ExitStack) -> None:
        """Make the task's recursion limit independent of how deep the caller's stack is."""
        depth = _recursion_depth()
        self._globals[sys] |= {
            "getrecursionlimit": lambda: _get_limit() - depth,
            "setrecursionlimit": partial(_set_task_limit, depth),
        }
        undo.callback(_set_limit, _get_limit())
        _set_limit(depth + RECURSION_LIMIT)


def _recursion_depth() -> int:
    """Return the current recursion depth as Python counts it.

    Python reveals the depth only in an error message. In Pyodide it can be very different from the
    number of frames.
    """
    try:
        _set_limit(1)
    except RecursionError as error:
        if match := re.search(r"depth (\d+)", str(error)):
            return int(match[1])
    return len(traceback.extract_stack())


def _set_task_limit(depth: int, limit: int) -> None:
    """Replace `sys.setrecursionlimit` in a task that began at recursion depth `depth`."""
    _set_limit(depth + min(limit, MAX_RECURSION_LIMIT))


def _restore_globals(
    names: dict[str, Any], before: dict[str, Any], changed: dict[str, Any]
) -> None:
    """Restore a module's globals, `names`, to `before`. Save the task's values in `changed`."""
    changed.clear()
    changed.update({n: value for n, value in names.items() if before.get(n, _ABSENT) is not value})
    names.update(before)
    for name in changed.keys() - before.keys():
        del names[name]


def _drop_our_finders(before: list[Any]) -> None:
    """Remove the import hooks that gametree added during a task.

    A hook that a library added must stay, because the library stays imported.
    """
    ours = [f for f in sys.meta_path if type(f).__module__.startswith("gametree.")]
    sys.meta_path[:] = [f for f in sys.meta_path if f in before or f not in ours]


def _restore_folder(folder: str) -> None:
    with suppress(OSError):
        if os.getcwd() != folder:  # noqa: PTH109
            os.chdir(folder)


def _ignore(*_: object, **__: object) -> None:
    pass
