"""`check` and `judge`: from a student's function to a verdict."""

import sys
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from gametree import algorithms
from gametree.board import Board
from gametree.checking.diagnosis.check import Check
from gametree.checking.diagnosis.evidence import Evidence
from gametree.checking.diagnosis.location import locate, narrow_down
from gametree.checking.diagnosis.remarks import remarks
from gametree.checking.exercises.boards import SQUARE
from gametree.checking.exercises.cases import Batch, Case, some
from gametree.checking.exercises.catalogue import STOCK, find, stock_named
from gametree.checking.exercises.exercise import Exercise
from gametree.checking.exercises.graph_games import GraphGame
from gametree.checking.report import messages
from gametree.checking.report.progress import Progress, notebook_display
from gametree.checking.report.verdict import Verdict
from gametree.checking.running import tasks
from gametree.checking.running.remote import RemoteFunction
from gametree.monte_carlo import mcts
from gametree.position import Move
from gametree.runners import CannotSend, Runner, Stopped, limits, new_runner, pack
from gametree.tracing.convention import without_partial
from gametree.tracing.runs import collector_paused

_OURS: dict[Any, str] = {
    algorithms.minimax: "optimal_play",
    algorithms.memoized_minimax: "memoized_play",
    algorithms.alpha_beta: "alpha_beta",
    algorithms.limited_alpha_beta: "limited_alpha_beta",
    algorithms.table_alpha_beta: "table_alpha_beta",
    algorithms.iterative_deepening: "iterative_deepening",
    algorithms.quiescence: "quiescence",
    algorithms.expectimax: "expectimax",
    mcts: "mcts_move",
}


def _our_mcts_move(board: Board, player: str, simulations: int) -> Move:
    return mcts(board, player, simulations=simulations)


class CheckFailed(AssertionError):
    """The error that `check` raises for a wrong function. Its text is the whole report.

    Attributes:
        position: The smallest board on which the function failed, or None if it could not be run.
        mistake: The name of the mistake, such as "always-max", or None if none was confirmed.
        line: The text of the faulty line, or None unless the evidence singles one out.
        suspects: The texts of up to three lines that could each be at fault. They include `line`.

    Example:
        >>> import gametree as gt
        >>> def count_games(board):
        ...     print(1)
        >>> try:
        ...     gt.check(count_games)
        ... except gt.CheckFailed as failure:
        ...     print(failure.mistake)
        returns-none
    """

    line: str | None = None
    suspects: tuple[str, ...] = ()

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict.message)
        self.verdict, self.mistake, self.position = verdict, verdict.mistake, verdict.position
        self.line, self.suspects, self._displayed = verdict.line, verdict.suspects, False

    def __reduce__(self) -> tuple[Any, ...]:
        return CheckFailed, (self.verdict,)

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback. In a notebook, the panel goes above it."""
        if not (notebook := notebook_display()):
            return [f"CheckFailed: {self}"]
        if not self._displayed:  # ipykernel asks twice
            self._displayed = True
            notebook.display(self.verdict)
        return [f"CheckFailed: {self.verdict.summary}"]


def check(
    function: Callable[..., Any], exercise: str | Exercise | None = None, *, points: float = 1
) -> Verdict:
    """Check your function on many boards, and explain what is wrong with it.

    The function runs in a separate process, so an endless loop cannot hang your notebook. Only its
    behaviour is judged, and any style of code can pass.

    Args:
        function: The function to check. Pass its name, without brackets.
        exercise: The name of a built-in exercise, such as "optimal_play", or an `Exercise`. By
            default it is the exercise that has the function's name.
        points: What this check is worth in `gametree grade`. It has no other effect.

    Returns:
        A report of the boards that were tried. It shows itself in a notebook, and its `passed`
        is True.

    Raises:
        CheckFailed: If the function is wrong. The report shows the smallest board that fails.
        TypeError: If `function` is not a function.
        ValueError: If there is no such exercise.

    Example:
        >>> import gametree as gt
        >>> def count_games(board):
        ...     total = 1 if board.is_over() else 0
        ...     for move in board.legal_moves():
        ...         board.try_move(move)
        ...         total += count_games(board)
        ...         board.undo_move()
        ...     return total
        >>> gt.check(count_games).passed
        True
    """
    __tracebackhide__ = True  # pytest then shows the caller's line, and none of ours
    if not callable(function):
        raise TypeError(
            f"check needs a function, but got {function!r:.60}. Pass its name, with no brackets "
            "or quotes: gt.check(optimal_play)."
        )
    if not isinstance(points, int | float) or not 0 <= points < 1e9:
        raise ValueError(f"points must be a number, 0 or more, but it is {points!r}.")
    caller = sys._getframe(1)
    visible = {**caller.f_globals, **caller.f_locals}
    names = [name for name, value in visible.items() if value is function and name[:1] != "_"]
    own_name = getattr(without_partial(function), "__name__", "")
    ours = next(
        (solves for search, solves in _OURS.items() if search is without_partial(function)), None
    )
    if exercise is None:
        known = [name for name in (own_name, *names) if name in STOCK]
        known += [name for name in (ours, own_name, *names) if name and stock_named(name)]
        exercise = known[0] if known else own_name
    exercise = find(exercise)
    # Ours may be tried out, but not handed in under the exercise's name.
    on_trial = ours is not None and exercise.name not in names
    name = own_name if own_name in names or not names else names[0]
    name = f"gt.{own_name}" if on_trial else name if name.isidentifier() else exercise.name
    function = _our_mcts_move if function is mcts else function
    with closing(Progress(name, caller.f_code.co_filename)) as progress:
        progress.show("trying the first boards.")
        verdict = judge(function, exercise, allow_reference=on_trial, name=name, progress=progress)
    if not verdict.passed:
        raise CheckFailed(verdict)
    if on_trial:
        note = "This is gametree's own function, so it would earn no marks."
        return replace(verdict, notes=(*verdict.notes, note))
    return verdict


def judge(
    function: Callable[..., Any] | bytes,
    exercise: str | Exercise,
    *,
    worker: Runner | None = None,
    allow_reference: bool = False,
    diagnose: bool = True,
    name: str = "",
    progress: Progress | None = None,
) -> Verdict:
    """The verdict on `function`, or on the bytes that `runners.pack` made of it.

    Nothing that the function does makes this raise, and only `progress` displays anything. The
    bytes are unpacked only in `worker`, a `new_runner(plain=True)` that may serve many checks.
    Without `diagnose`, no line is looked for. An unknown or faulty exercise raises ValueError.
    """
    exercise = find(exercise)
    name, progress = name or exercise.name, progress or Progress()
    if worker is None:
        with new_runner(plain=True) as own:
            options = {"allow_reference": allow_reference, "diagnose": diagnose}
            return judge(function, exercise, worker=own, name=name, progress=progress, **options)
    with collector_paused():
        worker.start(tasks.__name__)
        first = exercise.batches[0].cases[0]  # the boards are laid out while the worker starts
        try:
            packed = function if isinstance(function, bytes) else pack(function)
            load = partial(worker.call, tasks.load, packed, seconds=limits.LOAD_SECONDS)
            if exercise.has_states and not load(1):
                exercise = exercise.on_states()
            arity = len(exercise.parameters) if exercise.observer else 1 + len(first.arguments)
            if problem := load(None if exercise.call else arity):
                return messages.uncallable(exercise, name, problem)
            forbidden = frozenset[str]() if allow_reference else exercise.forbidden
            as_it_stands = RemoteFunction(worker, packed, exercise, forbidden)
        except (CannotSend, Stopped) as error:
            return messages.unsendable(exercise, name, error)
        emptied = _without_old_entries(as_it_stands)
        check = Check(as_it_stands.with_function(emptied or packed))
        if evidence := check.first_fault(progress=progress):
            progress.show("it is not right yet. Looking for the cause.")
            narrow_down(evidence, check.batch)
            if diagnose:
                evidence.location = locate(evidence)
            verdict = messages.failure(evidence, name)
            worker.close()  # whatever the function and its edits left behind goes with it
            return verdict
        progress.show("preparing the report.")
        notes = list(remarks(check.remote, check.passes, check.work))
        if emptied and (stale := _stale_fault(as_it_stands, check)):
            if not _mixes_games(check.remote):
                return messages.stale(stale, name)
            notes.append(messages.STALE_NOTE)
        return messages.success(exercise, name, check.passes, notes, check.printed)


def _without_old_entries(remote: RemoteFunction) -> bytes | None:
    with suppress(Stopped):  # the check itself will show why
        if case := remote.exercise.unseen:
            task = (tasks.without_old_entries, remote.program, case.position, case.arguments)
            emptied: bytes | None = remote.runner.call(*task, seconds=limits.PROBE_SECONDS)
            return emptied
    return None


def _stale_fault(remote: RemoteFunction, check: Check) -> Evidence | None:
    """Return evidence of a wrong answer that comes from the entries which the student left in a
    table.
    """
    games: dict[object, list[Case]] = {}
    for run in check.passes:
        if run.case.size < 1_000 and not isinstance(run.position, GraphGame):
            games.setdefault(run.case.start, []).append(run.case)
    again = Check(remote)
    return next(
        filter(None, (again.try_batch(Batch(some(c, 1_000))) for c in games.values())), None
    )


def _mixes_games(remote: RemoteFunction) -> bool:
    """Return whether the function's table has one key for the same grid with and without gravity,
    which is allowed.
    """
    cases = [
        case for batch in remote.exercise.batches for case in batch.cases if 2 < case.size < 70
    ]
    falling = [case for case in cases if case.start is SQUARE[1]]
    grids = {str(case.position) for case in falling}
    floating = [case for case in cases if case.start is SQUARE[0] and str(case.position) in grids]
    return Check(remote).try_batch(Batch(falling + floating)) is not None
