"""In a runner: ways to put a case to a function, other than one call with the board."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, NamedTuple

from gametree.board import Board
from gametree.checking.exercises.long_trees import LongTree, TooManyGames
from gametree.position import Move
from gametree.runners import describe, heartbeat
from gametree.runners.values import plain

TOO_MANY = "too many games"
BEAT = 0.1  # seconds
MOST_GAMES = 25  # for one simulation, which may well play out each new child, or play several
LAST_MOVES = 12  # of a long game. They lie below any tree that a search has had time to grow
# 150 random games nearly all end differently. If every playout makes the same choices, there is
# about one ending for each level of the tree.
FEWEST_ENDINGS = 30


def without_board(function: Callable[..., Any], board: Board, *numbers: float) -> Any:
    return function(*numbers)


def _turns(amount: int, board: Board) -> Iterator[int]:
    """Count `amount` calls, and renew the time limit between them.

    Stop early if the board is not put back.
    """
    position, beat = board.position, time.perf_counter()
    for turn in range(amount):
        yield turn
        if board.position != position:
            return
        if time.perf_counter() - beat > BEAT:
            heartbeat()
            beat = time.perf_counter()


def tally(function: Callable[..., Any], board: Board, calls: int) -> list[list[Any]]:
    """Call the function many times, and return each different answer with its count."""
    found: dict[str, list[Any]] = {}
    for _ in _turns(calls, board):
        answer = plain(function(board))
        found.setdefault(repr(answer), [answer, 0])[1] += 1
    return list(found.values())


class Search(NamedTuple):
    """One call of a Monte Carlo search. Games are counted only on a LongTree."""

    simulations: int
    move: Any
    games: dict[str, int]  # how many different ones it ended below each leaf, by the moves to it
    first_moves: list[int]  # of its first games, in order
    endings: int  # in how many different ways the games' last moves went
    finished_boards: int  # how often it asked a board for its moves when the game was over
    stop: str  # TOO_MANY, the error that it raised, or ""

    @property
    def total(self) -> int:
        return sum(self.games.values())

    @property
    def ends_alike(self) -> bool:
        """Whether many games were played, and their last moves vary too little to be random."""
        return self.total > 5 * FEWEST_ENDINGS and self.endings < FEWEST_ENDINGS

    def games_after(self, *moves: int) -> int:
        start = "".join(map(str, moves))
        return sum(games for path, games in self.games.items() if path.startswith(start))


class _WatchedBoard(Board):
    finished: ClassVar[int] = 0

    def is_over(self) -> bool:
        _WatchedBoard.finished += (is_over := super().is_over())
        return is_over

    def legal_moves(self) -> list[Move]:
        _WatchedBoard.finished += not (moves := super().legal_moves())
        return moves


def searches(
    function: Callable[..., Any], board: Board, player: str, simulations: int, calls: int
) -> list[tuple[Any, ...]]:
    """Call a Monte Carlo search `calls` times, and return the fields of a `Search` for each call.

    Each call gets one more simulation than the last, so that the calls can differ. `board` becomes
    a `_WatchedBoard`.
    """
    found = []
    board.__class__ = _WatchedBoard
    for turn in _turns(calls, board):
        before, asked, stop = board.position, simulations + turn, ""
        LongTree.ended, LongTree.most, _WatchedBoard.finished = {}, MOST_GAMES * asked, 0
        try:
            move = plain(function(board, player, asked))
        except TooManyGames:
            move, stop = None, TOO_MANY
            Board.__init__(board, before)  # put it back, since we stopped the search
        except Exception as error:
            if not 0 < 3 * len(LongTree.ended) < asked <= _WatchedBoard.finished:
                raise
            move, stop = None, describe(error)  # the spoilt boards say more than the error does
        finally:
            ended, LongTree.ended = list(LongTree.ended), None
        games = dict(Counter(path.partition("/")[0] for path in ended))
        first = [int(path[0]) for path in ended[:LAST_MOVES]]
        endings = len({tuple(path.split("/")[-LAST_MOVES:]) for path in ended})
        found.append((asked, move, games, first, endings, _WatchedBoard.finished, stop))
    return found
