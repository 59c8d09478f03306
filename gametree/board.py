"""The mutable board that a search works on, and the checks that a search makes on entry."""

from collections.abc import Callable, Container
from typing import Any, Self

from gametree.backup import SEATS, chances_of
from gametree.errors import ChanceMet, IllegalMove
from gametree.position import (
    CHANCE,
    Move,
    O,
    Position,
    X,
    illegal_move,
    move_cache,
    not_a_player,
    require_position,
)


class Snapshot:
    """A position with its legal moves, score and winner, which are computed only once."""

    __slots__ = ("moves", "position", "score", "successors", "tie", "wins")

    def __init__(self, position: Position) -> None:
        self.position = position
        self.moves = position.legal_moves()
        self.score = score = 0 if self.moves else position.score()
        is_decided = score != 0 and not isinstance(score, tuple)  # a tuple has no winner
        self.wins = _NOBODY_WINS if not is_decided else _X_WINS if score > 0 else _O_WINS
        self.tie = not self.moves and score == 0
        # The snapshots that moves lead to, or None if this game does not cache them.
        self.successors: Any = move_cache(position)

    def after(self, move: Move) -> "Snapshot":
        """Return the snapshot that `move` leads to, and cache it if the game allows."""
        if move not in self.moves:
            raise illegal_move(self.position, move)
        snapshot = Snapshot(self.position.after(move))
        if self.successors is not None and snapshot.successors is not None:
            self.successors[move] = snapshot
        return snapshot

    def __reduce__(self) -> tuple[Any, ...]:
        return Snapshot, (self.position,)  # pickling `successors` would copy the whole game


_X_WINS, _O_WINS, _NOBODY_WINS = {X: True, O: False}, {X: False, O: True}, {X: False, O: False}


class Board:
    """A game board on which a search tries moves and undoes them.

    It keeps a stack of immutable positions, so it works for any game. Two boards are equal if
    their current positions are. A board cannot be a dictionary key, but `board.position` can.

    Args:
        position: The position to start from.

    Raises:
        TypeError: If `position` is not a `Position`.

    Example:
        >>> import gametree as gt
        >>> board = gt.Board(gt.games.TicTacToe.parse("XX-/OO-/---"))
        >>> board.try_move((0, 2))
        >>> board.is_win_for(gt.X)
        True
        >>> board.undo_move()
        >>> print(board)
        XX-/OO-/---
    """

    # Slots keep a copy as fast as the original. `__dict__` lets anyone add attributes.
    __slots__ = ("__dict__", "__weakref__", "_history", "snapshot")

    def __init__(self, position: Position) -> None:
        # The top of the stack. The recorder reads it directly, because a property is slower.
        self.snapshot = Snapshot(require_position(position))
        self._history: list[Snapshot] = []

    @property
    def position(self) -> Position:
        """The current position. It is immutable, so it can be a dictionary key."""
        return self.snapshot.position

    @property
    def player(self) -> str:
        """The player to move: X, O or CHANCE."""
        return self.snapshot.position.player

    @property
    def grid(self) -> tuple[str, ...]:
        """The rows as strings of X, O and -, top row first. Only for TicTacToe and ConnectN."""
        return tuple(self._line_game().grid)

    @property
    def connect(self) -> int:
        """The number of marks in a line that wins. Only for TicTacToe and ConnectN."""
        return int(self._line_game().connect)

    def legal_moves(self) -> list[Move]:
        """List the moves that can be played now, from left to right.

        Returns:
            A new list, which you may sort or shuffle. It is empty if the game is over.

        Example:
            >>> import gametree as gt
            >>> gt.Board(gt.games.TicTacToe.parse("XOX/OXO/---")).legal_moves()
            [(2, 0), (2, 1), (2, 2)]
        """
        return [*self.snapshot.moves]

    def chances(self) -> dict[Move, Any]:
        """Give the probability of each outcome when `player` is CHANCE.

        Returns:
            A dictionary from each legal move to its probability.

        Raises:
            ValueError: If it is not chance's turn, or if the game's probabilities are not valid.

        Example:
            >>> import gametree as gt
            >>> gt.Board(gt.games.TextbookTree.parse("CHANCE(2 8)")).chances()
            {0: Fraction(1, 2), 1: Fraction(1, 2)}
        """
        return chances_of(self.position)

    def try_move(self, move: Move) -> None:
        """Play a move for the player whose turn it is. `undo_move` takes it back.

        Args:
            move: One of `legal_moves()`.

        Raises:
            IllegalMove: If the move is not legal. The board is then unchanged.

        Example:
            >>> import gametree as gt
            >>> board = gt.Board(gt.games.TicTacToe())
            >>> board.try_move((1, 1))
            >>> print(board)
            ---/-X-/---
        """
        snapshot = self.snapshot
        try:
            known = snapshot.successors[move]
        except (KeyError, TypeError):
            known = None
        self.snapshot = known or snapshot.after(move)
        self._history.append(snapshot)

    def undo_move(self) -> None:
        """Take back the latest move that `try_move` played.

        Raises:
            IllegalMove: If there is no move to take back.

        Example:
            >>> import gametree as gt
            >>> board = gt.Board(gt.games.TicTacToe())
            >>> board.try_move((1, 1))
            >>> board.undo_move()
            >>> print(board)
            ---/---/---
        """
        try:
            self.snapshot = self._history.pop()
        except IndexError:
            advice = "Call undo_move() once per try_move()."
            raise IllegalMove(f"There is no move to undo. {advice}") from None

    def is_over(self) -> bool:
        """Return True if the game has ended, so that there are no legal moves.

        Example:
            >>> import gametree as gt
            >>> gt.Board(gt.games.TicTacToe.parse("XXX/OO-/---")).is_over()
            True
        """
        return not self.snapshot.moves

    def is_win_for(self, player: str) -> bool:
        """Tell whether a player has won.

        Args:
            player: X or O.

        Returns:
            True if the game is over and its score is in favour of `player`.

        Raises:
            ValueError: If `player` is neither X nor O.

        Example:
            >>> import gametree as gt
            >>> gt.Board(gt.games.TicTacToe.parse("XXX/OO-/---")).is_win_for(gt.X)
            True
        """
        try:
            return self.snapshot.wins[player]
        except KeyError:
            raise not_a_player(player) from None

    def is_tie(self) -> bool:
        """Return True if the game is over and its score is 0.

        Example:
            >>> import gametree as gt
            >>> gt.Board(gt.games.TicTacToe.parse("XOX/XOO/OXX")).is_tie()
            True
        """
        return self.snapshot.tie

    def score(self) -> float:
        """Give the result of a finished game.

        Returns:
            The score for X. In most games it is 1 if X won, -1 if O won, and 0 for a tie.

        Raises:
            ValueError: If the game is not over.

        Example:
            >>> import gametree as gt
            >>> gt.Board(gt.games.TicTacToe.parse("XXX/OO-/---")).score()
            1
        """
        if self.snapshot.moves:
            raise ValueError("This game has no score yet. Check board.is_over() first.")
        return self.snapshot.score

    def copy(self) -> Self:
        """Return a new board with the same position and history. Moves on it leave this one alone.

        Example:
            >>> import gametree as gt
            >>> board = gt.Board(gt.games.TicTacToe())
            >>> board.copy().try_move((1, 1))
            >>> print(board)
            ---/---/---
        """
        duplicate = object.__new__(type(self))
        duplicate.snapshot, duplicate._history = self.snapshot, self._history.copy()
        if self.__dict__:
            duplicate.__dict__.update(self.__dict__)
        return duplicate

    def _line_game(self) -> Any:
        """Return the position, or raise AttributeError if it has no grid and lines."""
        if not hasattr(position := self.snapshot.position, "connect"):
            raise AttributeError("Only TicTacToe and ConnectN boards have `grid` and `connect`.")
        return position

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()

    def __eq__(self, board: object) -> bool:
        return isinstance(board, Board) and self.position == board.position

    def __hash__(self) -> int:
        raise TypeError("A Board changes, so it cannot be a key. Use board.position instead.")

    def __str__(self) -> str:
        return str(self.position)

    def __repr__(self) -> str:
        return f"Board({self.position!r})"

    def _repr_mimebundle_(self, **_: object) -> object:
        return self.position._repr_mimebundle_()


Heuristic = Callable[[Board], float]


def require_turn(board: Board, player: str, known: Container[str] = (X, O)) -> None:
    """Check the arguments of a search, and raise an error that says how to correct them.

    `board` must be a Board, and it must be `player`'s turn. `known` holds the players that the
    search can handle.
    """
    if not isinstance(board, Board):
        raise TypeError("A search takes a Board. Wrap the position: gt.Board(position).")
    if player != board.snapshot.position.player:
        raise ValueError(f"It is {board.player}'s turn, not {player!r}'s. Pass board.player.")
    if player not in known and (player in SEATS or not board.is_over()):
        raise no_rule_for(player)


def no_rule_for(player: str) -> ValueError:
    """Return the error for a search that reaches a turn that is neither X's nor O's."""
    if player == CHANCE:
        return ChanceMet(
            "This game has chance in it. Minimax and alpha-beta have no rule for a chance node, "
            "where the value is an average. Use gt.expectimax, or gt.build_tree."
        )
    if player in SEATS:
        return ValueError(
            "This tree has a payoff for each player, and this search works with one number. "
            "Use gt.build_tree(tree), or gt.step_through(tree) with no function."
        )
    return not_a_player(player)
