"""Interpret and cache the engine's analysis of moves, for `play` and `compare_heuristics`."""

from collections.abc import Sequence
from functools import cache, partial
from time import perf_counter

from gametree.backup import back_up
from gametree.engine.analysis import Decided, ExpectedValue, MoveValue, analyse, exact_averages
from gametree.engine.clock import Clock
from gametree.engine.deepening import BestMoves
from gametree.engine.plans import with_plan
from gametree.engine.scores import plies_of
from gametree.engine.styles import best_moves
from gametree.position import CHANCE, Move, Position, sign
from gametree.widgets.jobs import Stopper

QUICK_POSITIONS = 20_000
QUICK_SECONDS = 1.5


def is_small(position: Position) -> bool:
    """Return whether the whole tree of `position` can be built without a noticeable wait."""
    level, seen = {position}, 1
    deadline = perf_counter() + QUICK_SECONDS
    while level:
        below: set[Position] = set()
        for here in level:
            below.update(map(here.after, here.legal_moves()))
            if seen > 1 and (seen + len(below) > QUICK_POSITIONS or perf_counter() > deadline):
                return False
        level, seen = below, seen + len(below)
    return True


SMALL_GAME_SECONDS = 30  # a safety limit: a small game is solved much sooner
LINE_SECONDS = 3  # the least time allowed for following a proof to the end of the game

Values = dict[Move, MoveValue]


def has_chance(values: Values) -> bool:
    """Return whether the values are averages over chance outcomes."""
    return any(isinstance(analysis, ExpectedValue) for analysis in values.values())


def is_exact(values: Values) -> bool:
    """Return whether there are values, and all of them are exact."""
    return bool(values) and all(analysis.exact for analysis in values.values())


def has_result(worth: MoveValue) -> bool:
    """Return whether a move is proved to win, lose or tie."""
    return worth.proved and not isinstance(worth, ExpectedValue)


def best_first(position: Position, values: Values) -> list[Move]:
    """Sort the moves: proved wins (quickest first), then ties and estimates, then losses."""
    side, is_average = sign(position.player), has_chance(values)

    def rank(move: Move) -> tuple[int, float, int]:
        tier = 0 if is_average else side * values[move].winner
        return -tier, -side * values[move].value, tier * (values[move].plies or 10**6)

    return list(values) if position.player == CHANCE else sorted(values, key=rank)


class Analyst:
    """A cache of the engine's analysis of one game. Each position is searched only once.

    A proof about a position is also applied to its parent and its children. So the values, the
    Why? view and the review of a game all agree.
    """

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._proofs: dict[Position, MoveValue] = {}  # by the position that a move leads to
        self._searched: dict[Position, Values] = {}
        self._rough: dict[Position, Values] = {}
        self.is_small = cache(is_small)

    @property
    def progress(self) -> tuple[int, int]:
        """A value that changes whenever something new has been searched or proved."""
        return len(self._proofs), len(self._searched)

    def known(self, position: Position) -> Values:
        """Return each move's value without searching. It is empty if there was no search yet."""
        values = dict(self._searched.get(position, {}))
        if not values or has_chance(values) or position.player == CHANCE:
            return values
        side, own = sign(position.player), self._proofs.get(position)
        for move, analysis in values.items():
            if own and own.winner == -side and not analysis.proved:
                analysis = Decided(-side, False, None)  # in a lost position every move loses
            values[move] = self.add_proof(position.after(move), analysis)
        best = values[best_first(position, values)[0]]
        if is_exact(values):
            is_timed = best.plies and all(w.plies for w in values.values() if w.value == best.value)
            plies = (best.plies or 0) + 1 if is_timed else None
            self.add_proof(position, MoveValue(best.value, True, plies))
        elif best.winner:
            self.add_proof(position, Decided(best.winner, False, None))
        return values

    def values(self, position: Position, stopper: Stopper, *, is_small: bool = False) -> Values:
        """Return each move's value, searching first if needed. If `is_small`, solve the game."""
        found = self._searched.get(position)
        if found is None or (is_small and not is_exact(found)):
            clock = stopper.clock(SMALL_GAME_SECONDS if is_small else self.seconds)
            found = analyse(position, clock)
            stopper.check()
            self._searched[position] = found
        return self.known(position)

    def survey(
        self, positions: Sequence[Position], stopper: Stopper, seconds: float
    ) -> list[Values]:
        """Return values for the positions of a game with chance, which come latest first.

        They are exact as far as `seconds` allows. The rest are too rough to be shown.
        """
        new = [p for p in positions if not (is_exact(self.known(p)) or p in self._rough)]
        if new:
            self._searched.update(
                zip(new, exact_averages(new, stopper.clock(seconds)), strict=False)
            )
        for position in new:
            if not is_exact(self.known(position)):
                found = analyse(position, stopper.clock(self.seconds / len(new)))
                stopper.check()
                self._rough[position] = found
        return [
            max(self.known(p), self._rough.get(p, {}), key=lambda v: (is_exact(v), len(v)))
            for p in positions
        ]

    def line(self, position: Position, move: Move) -> list[Move]:
        """Return `move` and the best play after it, as far as time allows its result to be proved.

        An estimate or an average has no such line.
        """
        worth, moves, here = self.known(position)[move], [move], position.after(move)
        if not has_result(worth):
            return moves
        victor, deadline = worth.winner, perf_counter() + max(LINE_SECONDS, 3 * self.seconds)
        while (
            here.legal_moves() and here.player != CHANCE and (left := deadline - perf_counter()) > 0
        ):
            found = _search_quickest(here, left / 2)
            if sign(here.player) * found.score[0] != victor or not (victor or found.proven):
                break
            moves.append(found.moves[0])
            value, plies = sign(here.player) * found.score[1], plies_of(found.score)
            before, here = here, here.after(moves[-1])
            if victor and found.settled:
                self.add_proof(before, MoveValue(value, True, plies + 1))
                self.add_proof(here, MoveValue(value, True, plies))
            elif victor:
                self.add_proof(here, Decided(victor, False, None))
        return moves

    def add_proof(self, position: Position, analysis: MoveValue) -> MoveValue:
        """Store `analysis` if it proves more than the stored one. Return the stronger one."""
        old = self._proofs.get(position, analysis)
        most = max(old, analysis, key=lambda w: (w.proved, w.exact, bool(w.plies)))
        if most.proved:
            self._proofs[position] = most
        return most


def proved_values(position: Position) -> tuple[dict[Position, float], bool]:
    """Return the exact values that a short search proves for `position` and its children.

    Also return whether the game has chance.
    """
    moves = analyse(position, Clock(2))
    values = {position.after(move): found.value for move, found in moves.items() if found.exact}
    side, is_average = sign(position.player), has_chance(moves)
    if all(found.exact for found in moves.values()):
        values[position] = back_up(position, [found.value for found in moves.values()])
    elif not is_average and any(side * value > 0 for value in values.values()):
        # One win decides the value, unless the game has bigger wins. The engine knows which.
        best = _search_quickest(position, 0.5)
        if best.proven:
            values[position] = side * best.score[1]
    return values, is_average


def _search_quickest(position: Position, seconds: float) -> BestMoves:
    """Return the engine's search result for a player who wins as quickly as possible."""
    clock = Clock(seconds)
    found, _ = with_plan(position, clock, partial(best_moves, position, clock, "quickest"))
    return found
