"""Games won by a line of pieces: tic-tac-toe, and Connect-4 with its gravity."""

from functools import lru_cache
from typing import Any, ClassVar, Self

from gametree.errors import ParseError, require_whole_number
from gametree.games.base import Game
from gametree.games.reading.cells import CROSSES
from gametree.games.reading.grids import MAX_SIDE, read_grid, read_side
from gametree.look import EMPTY, Cell, Look
from gametree.position import Move, O, Position, X, illegal_move

# A small game keeps its positions, so that a search looks them up instead of making them again.
REMEMBERED_CELLS = 12
REMEMBERED_POSITIONS = 20_000


class BoardShape:
    """The tables that all positions on one size of board share.

    Cells are bits, column by column from the bottom, with a spare bit on top of each column.
    The Connect-4 solver uses the same layout, so it needs no conversion.
    """

    def __init__(self, rows: int, columns: int, connect: int, gravity: bool) -> None:
        self.key = (rows, columns, connect, gravity)
        self.rows, self.columns, self.connect, self.gravity = self.key
        cells = [(row, column) for row in range(rows) for column in range(columns)]
        self.bits = {(r, c): 1 << c * (rows + 1) + rows - 1 - r for r, c in cells}
        self.lines: dict[int, tuple[Cell, Cell]] = {}
        for row, column in cells:
            for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
                line = [(row + i * down, column + i * right) for i in range(connect)]
                if line[-1] in self.bits:
                    self.lines[sum(self.bits[cell] for cell in line)] = (line[0], line[-1])
        self.lines_through = {
            bit: [line for line in self.lines if line & bit] for bit in self.bits.values()
        }
        # The cells that each move can fill, lowest first. It takes the first free one.
        self.landings: dict[Move, list[int]] = (
            {c: [self.bits[r, c] for r in reversed(range(rows))] for c in range(columns)}
            if gravity
            else {cell: [bit] for cell, bit in self.bits.items()}
        )
        # A move is legal while the last of its cells is free.
        self.last_cells = [(move, bits[-1]) for move, bits in self.landings.items()]
        self.win: int = 10 ** len(str(len(self.lines)))  # more than all the lines together
        self.max_known = REMEMBERED_POSITIONS if len(cells) <= REMEMBERED_CELLS else 0
        self.known: dict[tuple[type, int, int, str], Any] = {}
        self.moves = lru_cache(maxsize=1024)(self._moves)
        # Searches use these as keys. There is room for all 5,478 boards of tic-tac-toe.
        self.grid = lru_cache(maxsize=8192)(self._grid)
        self.text = lru_cache(maxsize=8192)(self._text)

    def _moves(self, taken: int) -> tuple[Move, ...]:
        return tuple([move for move, bit in self.last_cells if not taken & bit])

    def _grid(self, x: int, o: int) -> tuple[str, ...]:
        marks = "".join([X if x & b else O if o & b else EMPTY for b in self.bits.values()])
        return tuple([marks[at : at + self.columns] for at in range(0, len(marks), self.columns)])

    def _text(self, x: int, o: int, player: str) -> str:
        words = ["/".join(self._grid(x, o))]
        if self.rows == 1:
            words.append("rows=1")
        if self.connect != _default_connect(self.rows, self.columns, self.gravity):
            words.append(f"connect={self.connect}")
        if player != (O if x.bit_count() > o.bit_count() else X):
            words.append(f"player={player}")
        return " ".join(words)


_shape = lru_cache(maxsize=16)(BoardShape)


class LineGame(Game):
    """The rules that TicTacToe and ConnectN share. For speed, it does not use `Game._key`."""

    __slots__ = ("_hash", "_moves", "_o", "_score", "_shape", "_successors", "_x")
    gravity: ClassVar[bool]

    def __init__(self, *, rows: int, columns: int, connect: int) -> None:
        rows = require_whole_number("rows", rows, 1, MAX_SIDE)
        columns = require_whole_number("columns", columns, 1, MAX_SIDE)
        connect = require_whole_number("connect", connect, 1, MAX_SIDE)
        self._fill(_shape(rows, columns, connect, self.gravity), 0, 0, X, 0)

    def _fill(self, shape: BoardShape, x: int, o: int, player: str, score: int) -> None:
        self._shape, self._x, self._o, self._player, self._score = shape, x, o, player, score
        self._moves = () if score else shape.moves(x | o)
        self._hash = hash((x, o))
        self._successors = {} if len(shape.known) < shape.max_known else None

    @classmethod
    def _from_grid(cls, grid: tuple[str, ...], connect: int, player: str) -> Self:
        """Build a position from rows of X, O and -. Raise a ParseError if both sides have won."""
        position = cls(rows=len(grid), columns=len(grid[0]), connect=connect)
        shape = position._shape
        x, o = (sum(b for (r, c), b in shape.bits.items() if grid[r][c] == m) for m in (X, O))
        x_won, o_won = (any(side & line == line for line in shape.lines) for side in (x, o))
        if x_won and o_won:
            raise ParseError(
                f"Both X and O have {connect} in a row, but a game stops at the first win. "
                "If it takes more to win, say so with connect=."
            )
        position._fill(shape, x, o, player, x_won - o_won)
        return position

    @classmethod
    def parse(
        cls,
        text: object,
        *,
        player: str | None = None,
        connect: int | None = None,
        rows: int | None = None,
        columns: int | None = None,
    ) -> Self:
        """Read a board as people type it, such as "XO-/-X-/--O".

        Args:
            text: The board, top row first, as text, bytes, lists, a numpy array or a `Path`.
                "Typing a board" in docs/games.md lists all the forms.
            player: The side to move if both have as many pieces. The default is X.
            connect: How many in a row win. The default is 3, or 4 in ConnectN if there is room.
            rows: The number of rows, for text that could be read in more than one way.
            columns: The number of columns, for the same purpose.

        Returns:
            The position.

        Raises:
            ParseError: If the text is not clearly one board, or the board cannot arise in play.

        Example:
            >>> import gametree as gt
            >>> print(gt.games.TicTacToe.parse("x o . / . x . / . . o"))
            XO-/-X-/--O
            >>> gt.games.ConnectN.parse("-X-/OX-/XOO").legal_moves()
            (0, 2)
        """
        grid, stated, settings = read_grid(
            text, CROSSES, player=player, rows=rows, columns=columns, keys=["connect"]
        )
        length = read_side("connect", settings.get("connect") if connect is None else connect)
        length = length or _default_connect(len(grid), len(grid[0]), cls.gravity)
        if cls.gravity:
            _require_no_floating_piece(grid)
        return cls._from_grid(grid, length, _player_to_move(grid, stated))

    @property
    def rows(self) -> int:
        return self._shape.rows

    @property
    def columns(self) -> int:
        return self._shape.columns

    @property
    def connect(self) -> int:
        """How many in a row win."""
        return self._shape.connect

    @property
    def bitboards(self) -> tuple[int, int]:
        """X's pieces and O's, as bits in the layout that `BoardShape` describes."""
        return self._x, self._o

    @property
    def grid(self) -> tuple[str, ...]:
        """The rows as strings of X, O and -, top row first."""
        return self._shape.grid(self._x, self._o)

    def legal_moves(self) -> tuple[Move, ...]:
        return self._moves

    def after(self, move: Move) -> Self:
        shape, x, o = self._shape, self._x, self._o
        if move not in self._moves:
            raise illegal_move(self, move)
        for bit in shape.landings[move]:
            if not (x | o) & bit:
                break
        if self._player == X:
            x = mine = x | bit
            player = O
        else:
            o = mine = o | bit
            player = X
        key = (type(self), x, o, player)
        child: Self | None = shape.known.get(key)
        if child is None:
            score = 0
            for line in shape.lines_through[bit]:
                if mine & line == line:
                    score = 1 if player == O else -1
            child = object.__new__(type(self))
            child._fill(shape, x, o, player, score)
            if child._successors is not None:
                shape.known[key] = child
        return child

    def score(self) -> int:
        return self._score

    def estimate(self) -> int:
        """Return X's open lines minus O's. An open line lacks one piece and is not blocked.

        A win is 10 on a 3x3 board. On any board it is more than all the lines together.
        """
        shape, x, o = self._shape, self._x, self._o
        if not self._moves:
            return self._score * shape.win
        nearly, total = shape.connect - 1, 0
        for line in shape.lines:
            if not o & line:
                total += (x & line).bit_count() == nearly
            if not x & line:
                total -= (o & line).bit_count() == nearly
        return total

    def _winning_lines(self) -> tuple[tuple[Cell, Cell], ...]:
        """Return the two end cells of each completed line."""
        if not self._score:
            return ()
        winner = self._x if self._score > 0 else self._o
        return tuple(ends for line, ends in self._shape.lines.items() if winner & line == line)

    def __eq__(self, position: object) -> bool:
        return (
            isinstance(position, LineGame)
            and self._x == position._x
            and self._o == position._o
            and self._player == position._player
            and self._shape.key == position._shape.key
        )

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_grid, (self.grid, self.connect, self._player)

    def __str__(self) -> str:
        """Return the rows, followed by any settings that `parse` cannot infer from them."""
        return self._shape.text(self._x, self._o, self._player)


class TicTacToe(LineGame):
    """A position in tic-tac-toe, where a piece may go in any empty cell.

    A move is (row, column), counted from 0 at the top left.

    Args:
        rows: The number of rows, from 1 to 30.
        columns: The number of columns, from 1 to 30.
        connect: How many pieces in a row win.

    Raises:
        ValueError: If an argument is not a whole number in its range.

    Example:
        >>> import gametree as gt
        >>> print(gt.games.TicTacToe().after((1, 1)).after((0, 2)))
        --O/-X-/---
    """

    __slots__ = ()
    gravity = False

    def __init__(self, *, rows: int = 3, columns: int = 3, connect: int = 3) -> None:
        super().__init__(rows=rows, columns=columns, connect=connect)

    def move_name(self, move: Cell) -> str:
        return f"{move[0]},{move[1]}"

    def move_cells(self, move: Cell) -> tuple[Cell, ...]:
        return (move,)

    def look(self, last_move: Cell | None = None) -> Look:
        marked = () if last_move is None else (last_move,)
        return Look("grid", self.grid, marked, self._winning_lines())


class ConnectN(LineGame):
    """A position in Connect-4 of any size, where a piece drops to the lowest free cell.

    A move is a column, counted from 0 at the left.

    Args:
        rows: The number of rows, from 1 to 30.
        columns: The number of columns, from 1 to 30.
        connect: How many pieces in a row win.

    Raises:
        ValueError: If an argument is not a whole number in its range.

    Example:
        >>> import gametree as gt
        >>> print(gt.games.ConnectN(rows=3, columns=3, connect=3).after(1).after(1))
        ---/-O-/-X-
    """

    __slots__ = ()
    gravity = True

    def __init__(self, *, rows: int = 6, columns: int = 7, connect: int = 4) -> None:
        super().__init__(rows=rows, columns=columns, connect=connect)

    def move_name(self, move: int) -> str:
        return f"col {move}"

    def move_cells(self, move: int) -> tuple[Cell, ...]:
        return ((self._free_cells(move) - 1, move),)

    def look(self, last_move: int | None = None) -> Look:
        marked = () if last_move is None else ((self._free_cells(last_move), last_move),)
        return Look("rack", self.grid, marked, self._winning_lines())

    def _free_cells(self, column: int) -> int:
        return sum(not (self._x | self._o) & bit for bit in self._shape.landings[column])


def no_room_to_win(position: Position) -> str:
    """Return a warning if `position` is a line game too small for any line, or else ""."""
    if not isinstance(position, LineGame) or position._shape.lines:
        return ""
    size = f"{position.rows} × {position.columns}"
    return f"Nobody can get {position.connect} in a row on {size}. Choose fewer with --connect."


def _default_connect(rows: int, columns: int, gravity: bool) -> int:
    """Return the default length of a winning line: 4 with gravity and room for it, or else 3."""
    return 4 if gravity and max(rows, columns) >= 4 else 3


def _floating_pieces(grid: tuple[str, ...]) -> list[tuple[int, int]]:
    """Return the (row, column) of each piece that has an empty cell directly below it."""
    return [
        (row, column)
        for row in range(len(grid) - 1)
        for column, mark in enumerate(grid[row])
        if mark != EMPTY and grid[row + 1][column] == EMPTY
    ]


def _require_no_floating_piece(grid: tuple[str, ...]) -> None:
    """Raise a ParseError if a piece in `grid` has an empty cell below it."""
    for row, column in _floating_pieces(grid):
        advice = "If pieces may go anywhere, this is tic-tac-toe: use TicTacToe."
        if not _floating_pieces(grid[::-1]):
            advice = f"The board may be upside down: write the top row first. {advice}"
        raise ParseError(
            f"The {grid[row][column]} in row {row + 1}, column {column + 1} (counting from 1 at "
            f"the top left) is floating above an empty cell, but this game has gravity. {advice}"
        )


def _player_to_move(grid: tuple[str, ...], stated: str | None) -> str:
    """Return the player with fewer pieces. If the counts are equal, return `stated`, or X."""
    crosses, noughts = ("".join(grid).count(mark) for mark in (X, O))
    counts = f"This board has {crosses} X and {noughts} O"
    if abs(crosses - noughts) > 1:
        raise ParseError(f"{counts}. Turns alternate, so the counts can differ by one at most.")
    if crosses == noughts:
        return stated or X
    mover = O if crosses > noughts else X
    if stated not in (None, mover):
        raise ParseError(f"{counts}, so it is {mover}'s turn, not {stated}'s. Leave out player=.")
    return mover
