"""In a runner: call a search with a clock that counts positions, and see how deep it goes."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import lru_cache
from typing import Any, NamedTuple

from gametree.board import Board
from gametree.checking.exercises import answers
from gametree.checking.running.seeding import replace
from gametree.games.rules import RulesPosition
from gametree.games.states import freeze
from gametree.position import Position, require_position
from gametree.runners import heartbeat
from gametree.runners.values import plain

UNWATCHED = 2_000  # positions that a search may score after it was last told that there is time
WINDING_UP = 200  # positions, and ten for each legal move, after it is told that time is up
LOOKS_PER_POSITION = 10  # time passes for a search that only reads its table and the clock
MAX_LEVEL = 1_500  # positions at one depth. Beyond that, depths are not told apart


class Timed(NamedTuple):
    """One call of a search against the clock."""

    move: Any
    used: int  # the time on the clock when it ended
    has_time: bool  # whether it ended before the time was up
    was_told: bool  # whether out_of_time() ever returned True
    overran: bool  # whether it had to be stopped
    changed: bool  # whether it changed a state of the course's own that it was given
    depths: list[int] | None  # each new greatest depth that it scored. None if that is not known


class _Overrun(BaseException):
    """Stops a search that ignores the clock. `except Exception` lets it pass."""


class Clock:
    """Gives a timed search its heuristic, `lopsided`, and its `out_of_time`.

    The time is the number of positions scored, or a tenth of the calls of `out_of_time` if that is
    more. So it passes whether the search works on a `Board` or on states of its own.
    """

    def __init__(self, time: int, moves: int) -> None:
        self.time, self.was_told, self.overran = time, False, False
        self.scored: list[Position] = []
        self._looks, self._limit, self._winding_up = 0, UNWATCHED, WINDING_UP + 10 * moves

    @property
    def now(self) -> int:
        return max(len(self.scored), self._looks // LOOKS_PER_POSITION)

    def lopsided(self, board: Board) -> float:
        self.scored.append(position := require_position(board))
        if len(self.scored) % 100 == 0:
            heartbeat()
        self._stop_if_late()
        return answers.limited_value(position, 0, answers.lopsided)

    def out_of_time(self) -> bool:
        self._looks += 1
        self._stop_if_late()
        if self.now < self.time:
            self._limit = self.now + UNWATCHED
            return False
        if not self.was_told:
            self.was_told, self._limit = True, self.now + self._winding_up
        return True

    def _stop_if_late(self) -> None:
        if self.now > self._limit:
            self.overran = True
            raise _Overrun


def against_the_clock(function: Callable[..., Any], board: Board, player: str, time: int) -> Any:
    """Call the search with `time` on the clock, and return the fields of a `Timed`."""
    clock, position, move = Clock(time, len(board.legal_moves())), board.position, None
    given: list[Any] = []
    with ExitStack() as undo, suppress(_Overrun):
        if isinstance(position, RulesPosition):
            copy = vars(RulesPosition)["state"].fget

            # The first state that is asked for is the one that the teacher's `call` hands over.
            def state(here: RulesPosition) -> Any:
                given.append(copy(here))
                return given[-1] if len(given) == 1 else given.pop()

            replace(undo, RulesPosition, "state", property(state))
        move = plain(function(board, player, clock.lopsided, clock.out_of_time))
    if clock.overran:
        Board.__init__(board, position)  # put it back, since we stopped the search
    changed = isinstance(position, RulesPosition) and any(freeze(s) != position.key for s in given)
    has_time = clock.now < time
    depths = _depths(position, clock.scored)
    return move, clock.now, has_time, clock.was_told, clock.overran, changed, depths


def _depths(root: Position, scored: list[Position]) -> list[int] | None:
    """Return each new greatest depth among the `scored` positions, or None if one is in doubt."""
    depths, known = [0], 0
    for position in scored:
        while position not in (levels := _levels(root, known) or {}):
            if not levels or known > 40:
                return None
            known += 1
        if levels[position] > depths[-1]:
            depths.append(levels[position])
    # A deeper search could have met only positions that shallower ones meet too.
    return depths[1:] if _levels(root, known + 1) is not None else None


@lru_cache(maxsize=256)
def _levels(root: Position, depth: int) -> dict[Position, int] | None:
    """Return the depth of each position within `depth` moves of `root`.

    Return None if there are too many, or if one of them can be reached at two depths.
    """
    if not depth:
        return {root: 0}
    if (above := _levels(root, depth - 1)) is None:
        return None
    level = [position for position in above if above[position] == depth - 1]
    if len(level) > MAX_LEVEL:
        return None
    heartbeat()
    below = {child: depth for position in level for child in answers.children(position).values()}
    return above | below if above.keys().isdisjoint(below) else None
