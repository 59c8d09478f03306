"""Run slow work so that it can be stopped, and Pause works while the computer is thinking.

A job is a generator. It yields either a number of seconds to wait, or a slow function, and it is
then sent that function's result. A job that a click starts goes on whenever the browser asks, with
each slow function in a thread. Without threads the function blocks the kernel, but a waiting click
is handled before the job gets the result. A job that a method call starts runs to its end at once.
"""

import asyncio
from collections.abc import Callable, Generator
from contextlib import suppress
from functools import partial
from threading import Thread
from time import sleep
from typing import Any

from gametree import runners
from gametree.engine.clock import Clock, OutOfTime

WAIT_SECONDS = 0.1  # for a result, before the kernel turns to any waiting click
STOP_SECONDS = 0.5  # for a stopped thread to end

Job = Generator[float | Callable[["Stopper"], Any], Any, None]


class Stopper:
    """Stops the searches and processes of one job. It may be used from any thread."""

    def __init__(self) -> None:
        self.is_stopped = False
        self._stops: list[Callable[[], object]] = []

    def on_stop(self, stop: Callable[[], object]) -> None:
        """Register a function to call when the job is stopped."""
        self._stops.append(stop)
        self.check()

    def clock(self, seconds: float) -> Clock:
        """Return a clock for a search, which runs out early if the job is stopped."""
        self.on_stop(partial(_run_out, clock := Clock(seconds)))
        return clock

    def check(self) -> None:
        """Raise OutOfTime if the job has been stopped."""
        if self.is_stopped:
            raise OutOfTime

    def stop(self) -> None:
        self.is_stopped = True
        for stop in self._stops:
            with suppress(OSError):
                stop()


def _run_out(clock: Clock) -> None:
    clock.seconds = 0
    clock.allow(1)


def has_loop() -> bool:
    """Return whether an event loop is running, as it is in a notebook."""
    try:
        return bool(asyncio.get_running_loop())
    except RuntimeError:
        return False


def has_threads() -> bool:
    """Return whether slow work may run in a thread.

    Without subprocesses, a student's function takes over this process's output, so it may not.
    """
    return runners.has_processes()


def run_now(job: Job) -> None:
    """Run `job` to its end in this thread."""
    resume: Callable[[], Any] = partial(job.send, None)
    with suppress(StopIteration):
        while True:
            step = resume()
            if callable(step):
                resume = _attempt(job, step, Stopper())
            else:
                if has_loop():  # outside a notebook nobody is watching
                    sleep(step)
                resume = partial(job.send, None)


def _attempt(job: Job, work: Callable[[Stopper], Any], stopper: Stopper) -> Callable[[], Any]:
    """Call `work`, and return a function that resumes `job` with the result or the exception."""
    try:
        return partial(job.send, work(stopper))
    except BaseException as error:
        return partial(job.throw, error)


class Background:
    """A job that runs between clicks. `later(seconds, action)` has the browser ask for a step."""

    def __init__(self, job: Job, later: Callable[[float, Callable[[], None]], None]) -> None:
        self._job, self._later, self._stopper = job, later, Stopper()
        self._resume: Callable[[], Any] = partial(job.send, None)
        self._thread: Thread | None = None

    def stop(self) -> None:
        self._stopper.stop()
        if self._thread:
            self._thread.join(STOP_SECONDS)

    def advance(self) -> None:
        """Run the job to its next step, unless its thread is still at work."""
        if self._stopper.is_stopped:
            return
        if self._thread:
            self._thread.join(WAIT_SECONDS)
            if self._thread.is_alive():
                return self._later(0, self.advance)
        with suppress(StopIteration):
            step = self._resume()
            self._resume = partial(self._job.send, None)
            if not callable(step):
                self._later(step, self.advance)
            elif has_threads():
                self._thread = Thread(target=self._work, args=(step,), daemon=True)
                self._thread.start()
                self._later(0, self.advance)
            else:
                self._later(0, partial(self._work_here, step))

    def _work(self, work: Callable[[Stopper], Any]) -> None:
        self._resume = _attempt(self._job, work, self._stopper)

    def _work_here(self, work: Callable[[Stopper], Any]) -> None:
        if not self._stopper.is_stopped:
            self._work(work)
            self._later(0, self.advance)
