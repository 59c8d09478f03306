"""Displaying an arena's results: a chart with error bars, tables, and moves to replay."""

import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from gametree.draw import position_picture
from gametree.draw.cards import look_of
from gametree.draw.scene import Circle, Line, Rect, Scene, Shape, Text, shorten, text_width
from gametree.position import Move, Position
from gametree.wording import move_name, percent, side

# The sizes in the chart, in pixels.
FONT = 15
ROW = 30
TOP = 36
PANEL = 270
GAP = 44
WIDEST_NAME = 220

_PIECE = re.compile(r"(?s).[^</]*(?:/>)?")  # an element, or one row of a board's description

Table = Sequence[Sequence[str]]  # the first row holds the headings


class Share(NamedTuple):
    """A proportion from 0 to 1, with the two ends of its confidence interval."""

    value: float
    low: float
    high: float


def chart(names: list[str], panels: dict[str, list[Share]]) -> Scene:
    """Return a chart with a row for each name, and a panel for each title in `panels`."""
    labels = [shorten(name, FONT, WIDEST_NAME) for name in names]
    left = max(text_width(label, FONT) for label in labels) + 32
    bottom = TOP + ROW * len(names)
    scene = Scene(left + len(panels) * (PANEL + GAP) - 12, bottom + 56)
    for index, label in enumerate(labels):
        if index % 2 == 0:
            scene.items.append(Rect(0, TOP + ROW * index, scene.width, ROW, "band"))
        scene.items.append(Text(left - 20, TOP + ROW * (index + 0.5), label, FONT, anchor="end"))
    for index, (title, shares) in enumerate(panels.items()):
        scene.items += _panel(left + index * (PANEL + GAP), bottom, title, shares)
    note = "Each bar is a 95% confidence interval."
    scene.width = max(scene.width, text_width(note, 13))
    scene.items.append(Text(scene.width / 2, bottom + 42, note, 13, "muted"))
    scene.alt = " ".join(
        f"{title}: "
        + ", ".join(
            f"{name} {percent(share.value)}" for name, share in zip(labels, shares, strict=True)
        )
        + "."
        for title, shares in panels.items()
    )
    return scene


def _panel(left: float, bottom: float, title: str, shares: list[Share]) -> Iterator[Shape]:
    """Yield the shapes of one panel: its title, its scale, and a dot and error bar for each row."""
    yield Text(left + PANEL / 2, TOP - 18, title, FONT, bold=True)
    for tick in (0, 0.25, 0.5, 0.75, 1):
        x = left + tick * PANEL
        yield Line(((x, TOP), (x, bottom)), "faint", dashed=0 < tick < 1)
        yield Text(x, bottom + 14, f"{tick:.0%}", 13, "muted")
    for index, share in enumerate(shares):
        y = TOP + ROW * (index + 0.5)
        dot, low, high = (left + PANEL * fraction for fraction in share)
        yield Line(((low, y), (high, y)), "ink", 2)
        for end in (low, high):
            yield Line(((end, y - 5), (end, y + 5)), "ink", 2)
        yield Circle(dot, y, 6.5, "best", "paper", 1.5)


def text_table(table: Table, text_columns: Container[int]) -> str:
    """Return `table` as plain text. The `text_columns` are aligned left, and the others right."""
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join(
        "  ".join(
            (cell.ljust if n in text_columns else cell.rjust)(widths[n])
            for n, cell in enumerate(row)
        ).rstrip()
        for row in table
    )


def html_table(
    table: Table, text_columns: Container[int], notes: Sequence[str], plot: str = ""
) -> str:
    """Return `table` as HTML for a notebook, followed by `plot` (HTML) and `notes` (text)."""
    from gametree.documents import render  # slow to import, and a worker never needs it

    return render("table.html", table=table, text_columns=text_columns, notes=notes, plot=plot)


class Replays:
    """The pictures of an arena's games, in the compact form that arena.js reads.

    A picture is a list of pieces of SVG. Each piece is stored once, in `pieces`. A frame makes a
    picture from the one before it: [start, end] copies a run of pieces, and a number adds a piece.
    """

    def __init__(self, start: Position) -> None:
        self.pieces: dict[str, int] = {}
        self._start = start
        self.first = self._picture(start, None)

    def moves(self, moves: Sequence[Move]) -> list[tuple[str, str, list[int | list[int]]]]:
        """Return the mover, the move's name and the frame, for each move of a game."""
        position, before, replayed = self._start, self.first, []
        for move in moves:
            mover, name = side(position), move_name(position, move)
            after = self._picture(position := position.after(move), move)
            replayed.append((mover, name, _frame(before, after)))
            before = after
        return replayed

    def _picture(self, position: Position, move: Move) -> list[int]:
        svg = position_picture(position, look_of(position, move)).svg()
        return [self.pieces.setdefault(p, len(self.pieces)) for p in _PIECE.findall(svg)]


def _frame(before: list[int], after: list[int]) -> list[int | list[int]]:
    places = {piece: place for place, piece in enumerate(before)}
    frame: list[int | list[int]] = []
    for piece in after:
        run = frame[-1] if frame else None
        if isinstance(run, list) and run[1] < len(before) and before[run[1]] == piece:
            run[1] += 1
        else:
            frame.append([places[piece], places[piece] + 1] if piece in places else piece)
    return frame
