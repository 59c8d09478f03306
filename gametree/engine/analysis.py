"""The values of positions and moves: `solve` has no time limit, and `analyse` has one."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from gametree.engine.alpha_beta import MAX_PLIES, AlphaBeta
from gametree.engine.clock import Clock, OutOfTime, Progress
from gametree.engine.connect4.layout import bitboard
from gametree.engine.connect4.solver import can_solve, ending, exact_score
from gametree.engine.deepening import BestMoves, deepen, depths, is_settled
from gametree.engine.expectimax import Expectimax
from gametree.engine.plans import Stage, require_two_sides, with_plan
from gametree.engine.scores import WORST, plies_of
from gametree.errors import ChanceMet, TreeTooLarge
from gametree.games import ConnectN
from gametree.games.base import signum
from gametree.position import Move, Position, X, sign


class Solution(NamedTuple):
    """The result of a game when both sides play perfectly. `solve` returns it.

    Attributes:
        value: The final score, from X's side. In most games it is 1 if X wins, -1 if O wins,
            and 0 for a tie.
        plies: The number of moves left, when the winner wins as soon as possible and the loser
            loses as late as possible. Each move of an extra turn counts. For a tie, it is the
            length of one perfectly played game. In tic-tac-toe and Connect-4, that is the number
            of empty cells.

    Example:
        >>> import gametree as gt
        >>> solution = gt.solve(gt.games.TicTacToe.parse("XO-/OX-/---"))
        >>> solution.value, solution.plies
        (1, 1)
    """

    value: float
    plies: int


def solve(position: Position) -> Solution:
    """Return the result of perfect play from a position.

    There is no time limit. After two seconds, `solve` shows its progress, and Ctrl+C or
    Interrupt Kernel stops it.

    Args:
        position: A position, or a `Board`, of a game without chance. The game may be over.

    Returns:
        A `Solution`, with the `value` from X's side and the number of `plies` (moves) to the end.

    Raises:
        ValueError: If the search meets a chance position, or the game has a payoff for each player.
        TreeTooLarge: If the game can go on for more than 100,000 moves.
        TypeError: If `position` is not a position.

    Example:
        >>> import gametree as gt
        >>> gt.solve(gt.games.ConnectN.from_moves([3, 3, 4, 4]))
        Solution(value=1, plies=3)
    """
    if type(position) is not ConnectN:  # skip the check: an easy ending takes only microseconds
        position = require_two_sides(position)
    if not position.legal_moves():
        return Solution(position.score(), 0)
    progress = Progress()
    try:
        board = bitboard(position)
        if board and can_solve(board.layout):
            value, plies = ending(exact_score(board, progress), board.empty)
            return Solution(value if position.player == X else -value, plies)
        return solve_any_game(position, progress)
    except ChanceMet:
        raise ValueError(
            "This game has chance in it, so perfect play has no certain result or length. For its "
            "expected value, use gt.expectimax, or gt.build_tree(position).value."
        ) from None
    finally:
        progress.close()


def solve_any_game(position: Position, clock: Clock) -> Solution:
    """Solve an unfinished position with the general alpha-beta search, which suits any game."""
    search = AlphaBeta(position, clock, estimate=None)
    best = _search_to_end(search, position, clock)
    tier, amount, _ = best.score
    if tier:
        return Solution(sign(position.player) * amount, plies_of(best.score))
    plies = 1
    while (position := position.after(best.moves[0])).legal_moves():
        best = _search_to_end(search, position, clock)
        plies += 1
    return Solution(0, plies)


def _search_to_end(search: AlphaBeta, position: Position, clock: Clock) -> BestMoves:
    """Deepen `search` until its answer is final. Raise TreeTooLarge if that never happens."""
    *_, best = deepen(search, position, clock, ties=False)
    if not best.settled:
        raise TreeTooLarge(
            f"This game can go on for more than {MAX_PLIES:,} moves, so it cannot be solved. "
            "If positions can repeat, add a rule that ends the game."
        )
    return best


class MoveValue(NamedTuple):
    """The value of one move, from X's side.

    If `exact` is false, `value` is an estimate on the search's own scale. `plies` is the number of
    moves to the end of a perfect game, including this move. It is None for a tie, and when the
    number is not known.
    """

    value: float
    exact: bool
    plies: int | None

    @property
    def proved(self) -> bool:
        """Whether the move's value is proved, or at least its winner."""
        return self.exact or isinstance(self, Decided)

    @property
    def winner(self) -> int:
        """1 if X is proved to win, -1 if O is proved to win, and otherwise 0."""
        return signum(self.value) if self.proved and not isinstance(self, ExpectedValue) else 0


class ExpectedValue(MoveValue):
    """A value that is an average over chance. Even if exact, it does not say who will win."""


class Decided(MoveValue):
    """A value whose winner is proved, though a deeper search might change the size of the win."""


class Unsearched(MoveValue):
    """A placeholder for a move that there was no time to search. Its value of 0 means nothing."""


def analyse(position: Position, clock: Clock) -> dict[Move, MoveValue]:
    """Return the value of each legal move, searching until `clock` runs out."""
    return with_plan(position, clock, partial(_values_from_stages, position, clock))


def exact_averages(positions: Sequence[Position], clock: Clock) -> Iterator[dict[Move, MoveValue]]:
    """Yield the exact values of each position's moves in a game with chance, while time lasts.

    One table serves all the searches, so a position costs little if it leads to those before it.
    """
    search = Expectimax(positions[0], clock)
    search.first_depth = MAX_PLIES
    for position in positions:
        values = _values_from_stages(position, clock, [Stage(search, 1)])
        if not all(value.exact for value in values.values()):
            return
        yield values


def _values_from_stages(
    position: Position, clock: Clock, stages: list[Stage]
) -> dict[Move, MoveValue]:
    """Deepen each stage's search in turn, until every move has a final value or time is up."""
    has_chance = isinstance(stages[0].search, Expectimax)
    kind = ExpectedValue if has_chance else MoveValue
    unknown = (ExpectedValue if has_chance else Unsearched)(0, False, None)
    values: dict[Move, MoveValue] = dict.fromkeys(position.legal_moves(), unknown)
    unsettled = dict.fromkeys(values, 0)  # the depth to which each move has been searched
    for search, until in stages:
        clock.allow(until)
        with suppress(OutOfTime):
            for depth in depths(search.first_depth, clock):
                # Estimates from different depths cannot be compared, so store them together.
                estimates = {}
                for move in [move for move, reached in unsettled.items() if reached < depth]:
                    score, sure = search.rate(position, move, depth, WORST)
                    value = sign(position.player) * score[1] or 0  # never -0.0
                    if sure or is_settled(search, score, depth):
                        if has_chance and position.after(move).legal_moves():
                            values[move] = ExpectedValue(value, True, None)
                        else:
                            values[move] = MoveValue(value, True, plies_of(score) or None)
                        del unsettled[move]
                    elif score[0] and search.wins_are_final:
                        values[move] = MoveValue(value, True, None)
                    elif not values[move].exact:
                        estimate_type = Decided if score[0] else kind
                        estimates[move] = estimate_type(value, False, None)
                values.update(estimates)
                unsettled.update(dict.fromkeys(estimates, depth))
                if not unsettled:
                    return values
    return values
