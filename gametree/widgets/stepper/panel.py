"""The panel on the right of a frame: the code, the call stack and the transposition table.

The package's own searches are shown as pseudocode. A student's function is shown as written.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from textwrap import dedent
from typing import NamedTuple

from gametree.draw.badges import value_badge
from gametree.draw.cards import node_card
from gametree.draw.diagram import pointer
from gametree.draw.scene import (
    Line,
    Placed,
    Point,
    Rect,
    Shape,
    Text,
    join_into_lines,
    shorten,
    text_width,
)
from gametree.node import Node
from gametree.position import O, X
from gametree.wording import count

# Maps the start of each line of algorithms.py to the line's role and its pseudocode.
PSEUDOCODE = {
    "if depth == 0": ("limit?", "if depth = 0, or the game is over:"),
    "return heuristic(": ("estimate", "return heuristic(board)"),
    "lower, upper =": ("look up", "lower, upper ← table[position, depth]"),
    "if lower ==": ("lower?", "if lower = upper, or lower ≥ β:"),
    "return lower": ("hit", "return lower"),
    "if upper <=": ("upper?", "if upper ≤ α:"),
    "return upper": ("hit", "return upper"),
    "if best_value > first": ("above?", "if best_value > this call's original α:"),
    "lower = ": ("lower", "lower ← best_value"),
    "if best_value < first": ("below?", "if best_value < this call's original β:"),
    "upper = ": ("upper", "upper ← best_value"),
    "table[board.position, depth]": ("store bounds", "table[position, depth] ← lower, upper"),
    "chosen = ": ("fallback", "chosen ← the first legal move"),
    "for depth in": ("deepen", "for depth = 1, 2, 3, …:"),
    "_, chosen =": ("search", "chosen ← TIMED_SEARCH's move"),
    "except TimeoutError": ("timeout", "if time ran out: leave the loop"),
    "return chosen": ("choose", "return chosen"),
    "if out_of_time()": ("clock?", "if out_of_time():"),
    "raise TimeoutError": ("give up", "give up this depth"),
    "if value > best_value": ("improves?", "if value is better for player:"),
    "best_value, best_move =": ("keep", "best_value, best_move ← value, move"),
    "return best_value, best_move": ("return", "return best_value, best_move"),
    "best_value = heuristic": ("stand", "best_value ← heuristic(board)"),
    "for move in noisy": ("noisy", "for each noisy move:"),
    "if alpha >= beta": ("cut?", "if α ≥ β:"),
    "value, _ = ": ("recurse", "value ← {name}(board, {next}{less}{window})"),
    "if board.is_over()": ("over?", "if the game is over:"),
    "return board.score()": ("score", "return its score"),
    "if board.position in table": ("known?", "if board.position is in the table:"),
    "return table[": ("hit", "return table[board.position]"),
    "if player == CHANCE": ("chance?", "if it is chance's turn:"),
    "average = 0": ("zero", "average ← 0"),
    "for outcome": ("loop", "for each outcome, of probability p:"),
    "board.try_move(outcome": ("try", "try the outcome"),
    "average +=": ("add", "average ← average + p × value"),
    "return average": ("return", "return average"),
    "best_value = -inf": ("start", "best_value ← −∞ for {X}, +∞ for {O}"),
    "best_value: Any": ("none", "best_value ← none yet"),
    "for move in": ("loop", "for each legal move:"),
    "board.try_move": ("try", "try the move"),
    "value = ": ("recurse", "value ← {name}(board, {next}{less}{window})"),
    "board.undo_move": ("undo", "undo the move"),
    "if player == X": ("turn", "if player is {X}:"),
    "best_value = max": ("max", "best_value ← max(best_value, value)"),
    "alpha = max": ("alpha", "α ← max(α, best_value)"),
    "else:": ("else", "else:"),
    "best_value = min": ("min", "best_value ← min(best_value, value)"),
    "beta = min": ("beta", "β ← min(β, best_value)"),
    "if best_value is None": ("better?", "if value pays player more:"),
    "best_value = value": ("take", "best_value ← value"),
    "if alpha > beta": ("cut?", "if α {tie} β:"),
    "break": ("cut", "skip the remaining moves"),
    "table[board.position] =": ("store", "table[board.position] ← best_value"),
    "return best_value": ("return", "return best_value"),
}
DEPTH_LIMITED_PSEUDOCODE = {
    "over?": "if game over, or at the depth limit:",
    "score": "return heuristic(board)",
}
NAMES = {"minimax": "OPTIMAL_PLAY", "memoized_minimax": "MEMOIZED"}


class Row(NamedTuple):
    """One line of a listing. `line` is its number in the source, and `role` picks its sentence."""

    line: int
    indent: int
    text: str
    role: str = ""


def title_of(function: str) -> str:
    """Return the name that the pseudocode gives to one of the package's searches."""
    return NAMES.get(function, function.upper())


def pseudocode(
    function: str,
    first_line: int,
    lines: tuple[str, ...],
    nodes: Iterable[Node],
    *,
    prune_ties: bool,
    limited: bool,
) -> list[Row]:
    """Return the pseudocode of one of the package's searches.

    The wording depends on the game, which is read from the searched `nodes`, root first.
    """
    root, *below = nodes
    alternates = all(
        {node.parent.position.player, node.position.player} == {X, O}
        for node in below
        if node.parent and node.position.legal_moves()
    )
    source = "".join(lines)
    has_depth = " depth: int" in source
    words = {
        "name": title_of(function),
        "window": ", α, β" if "alpha: float" in source else "",
        "depth": ", depth" if has_depth else "",
        "less": ", depth − 1" if has_depth else "",
        "next": "other" if alternates and function != "expectimax" else "next",
        "tie": "≥" if prune_ties else ">",
        **({X: "MAX", O: "MIN"} if root.position.look().is_textbook else {X: X, O: O}),
    }
    rows = [Row(first_line, 0, "{name}(board, player{depth}{window})".format_map(words))]
    for row in source_rows(function, first_line, lines):
        start = next((start for start in PSEUDOCODE if row.text.startswith(start)), None)
        if function == "iterative_deepening" and start in ("if board.is_over()", "break"):
            continue  # a check of the arguments, and the second line of the timeout
        if start:
            role, text = PSEUDOCODE[start]
            text = DEPTH_LIMITED_PSEUDOCODE.get(role, text) if limited else text
            indent = row.indent - 1 if role == "search" else row.indent  # its `try` is left out
            rows.append(Row(row.line, indent, text.format_map(words), role))
    return rows


@lru_cache(maxsize=32)
def source_rows(function: str, first_line: int, source: tuple[str, ...]) -> list[Row]:
    """Return the rows of a function's source, without its docstring, blank lines and comments."""
    text = dedent("".join(source).expandtabs(4))
    docstring = re.search(r":[ ]*\n\s*(\"\"\"|''')(?s:.*?)\1", text)
    if docstring:
        blank = ":" + "\n" * docstring[0].count("\n")
        text = text[: docstring.start()] + blank + text[docstring.end() :]
    lines = [
        (first_line + offset, len(line) - len(line.lstrip()), line.strip())
        for offset, line in enumerate(text.split("\n"))
        if line.strip() and not line.lstrip().startswith("#")
    ]
    levels = sorted({indent for _, indent, _ in lines})
    rows = [Row(number, min(levels.index(indent), 7), line) for number, indent, line in lines]
    return rows or [
        Row(
            first_line,
            0,
            f"(The source that {function} was made from has changed, or cannot be found)",
        )
    ]


WIDTH = 400
SIZE, STACK_SIZE, LINE, INDENT, INSET = 18, 17, 20.5, 13, 12
TABLE_HEIGHT = 92
TABLE_ENTRIES = 5
# text_width assumes the widest font, so it overestimates the width of code by about this factor.
WIDTH_FACTOR = 0.93
SMALLEST_SIZE = 15


def code(left: float, rows: Sequence[Row], line: int, height: float) -> tuple[list[Shape], float]:
    """Draw the listing with `line` highlighted, scrolled to fit. Return shapes and the bottom y."""
    wrapped = [piece for row in rows for piece in _wrapped(row)]
    lit = max((row.line for row in rows if row.line <= line), default=-1)
    room = int((height - 12) // LINE)
    at = next((place for place, row in enumerate(wrapped) if row.line == lit), 0)
    first = max(0, min(at - room // 2, len(wrapped) - room))
    shown = wrapped[first : first + room]
    bottom = len(shown) * LINE + 12
    shapes: list[Shape] = [Rect(left, 2, WIDTH - 2, bottom - 2, "band", radius=6)]
    for place, row in enumerate(shown):
        y = 7 + LINE * (place + 0.5)
        if row.line == lit:
            shapes.append(Rect(left + 1, y - LINE / 2, WIDTH - 4, LINE, "glow", "active", radius=3))
            shapes.append(
                Line(((left + 3, y - 5), (left + 10, y), (left + 3, y + 5)), None, fill="active")
            )
        x = left + INSET + INDENT * row.indent
        size = min(SIZE, SIZE * _available_width(row) / max(1, text_width(row.text, SIZE)))
        shapes.append(Text(x, y, row.text, size, "ink", "start", bold=row.indent == 0))
    return shapes, bottom


def height_of(rows: Sequence[Row], calls: int) -> float:
    """Return the height of the whole listing, with a stack of so many calls below it."""
    return (sum(len(_wrapped(row)) for row in rows) + calls) * LINE + 36


def _available_width(row: Row) -> float:
    return (
        (WIDTH - INSET - 6 - INDENT * row.indent) / WIDTH_FACTOR / (1.08 if row.indent == 0 else 1)
    )


@lru_cache(maxsize=512)
def _wrapped(row: Row) -> list[Row]:
    """Break a row into several if it does not fit even at the smallest font size."""
    pieces = [row._replace(text="")]
    for word in row.text.split():
        last = pieces[-1]
        if last.text and text_width(f"{last.text} {word}", SMALLEST_SIZE) > _available_width(last):
            last = row._replace(indent=row.indent + 2, text="")
            pieces.append(last)
        pieces[-1] = last._replace(
            text=shorten(f"{last.text} {word}".strip(), SMALLEST_SIZE, _available_width(last))
        )
    return pieces


def stack(
    left: float, top: float, bottom: float, calls: Sequence[tuple[str, list[str]]], total: int
) -> list[Shape]:
    """Draw the call stack. `calls` has the label and variables of the last of `total` calls."""
    shapes: list[Shape] = [Text(left, top + 13, "Call stack", SIZE, "muted", "start", True)]
    room = max(1, int((bottom - top - 24) // LINE))
    if not calls:
        return shapes
    # The innermost call shows all its variables. Each other call gets one row.
    column = 14 + min(120, max(text_width(who, STACK_SIZE) for who, _ in calls[-room:]))
    width, (who, held) = (WIDTH - column - 6) / WIDTH_FACTOR, calls[-1]
    inner = list(
        zip([who, "", "", ""], join_into_lines(held, STACK_SIZE, width, ", ")[:room], strict=False)
    )
    outer = [(who, join_into_lines(held, STACK_SIZE, width, ", ")[0]) for who, held in calls[:-1]]
    outer = outer[max(0, len(outer) + len(inner) - room) :]
    if hidden := total - len(outer) - 1:
        shapes.append(Text(left + WIDTH - 6, top + 13, f"+{hidden} earlier", 15, "muted", "end"))
    lit = Rect(left + 1, top + 24 + LINE * len(outer), WIDTH - 4, LINE * len(inner), "glow")
    shapes.append(lit._replace(radius=3))
    for place, (who, what) in enumerate(outer + inner):
        y = top + 24 + LINE * (place + 0.5)
        shapes.append(
            Text(
                left + 5,
                y,
                shorten(who, STACK_SIZE, 120),
                STACK_SIZE,
                "ink",
                "start",
                place >= len(outer),
            )
        )
        shapes.append(
            Text(left + column, y, shorten(what, STACK_SIZE, width), STACK_SIZE, "ink", "start")
        )
    return shapes


def table(
    left: float,
    top: float,
    total: int,
    entries: Sequence[Node],
    hit: int | None,
    start: Point | None,
) -> tuple[list[Shape | Placed], dict[int, Rect]]:
    """Draw the latest entries of the transposition table.

    The entry for node `hit` is outlined, with an arrow to it from `start`. Return the shapes, and
    the box of each entry by its node's index.
    """
    title = f"Table: {count(total, 'entry', 'entries')}"
    items: list[Shape | Placed] = [Text(left, top + 8, title, SIZE, "muted", "start", True)]
    boxes: dict[int, Rect] = {}
    if not entries:
        return items, boxes
    sprite = node_card(entries[0]).sprite
    scale = min(50 / sprite.height, 110 / sprite.width, sprite.largest)
    slot = max(WIDTH / TABLE_ENTRIES, sprite.width * scale + 8)
    for place, node in enumerate(entries[-int(WIDTH // slot + 0.01) :]):
        x, card = left + slot * (place + 0.5), node_card(node)
        box = boxes[node.index] = Rect(x - slot / 2 + 1, top + 17, slot - 4, TABLE_HEIGHT - 18)
        if node.index == hit:
            items.append(box._replace(stroke="link", thickness=2.5, radius=5))
            if start:
                items += pointer(start, (x, top + TABLE_HEIGHT), top + TABLE_HEIGHT + 13)
        fit = min(scale, (slot - 8) / card.sprite.width)
        items.append(Placed(card.sprite, x - card.sprite.width * fit / 2, top + 20, fit))
        badge = value_badge(node)
        label = shorten(f"#{node.index}: {badge.text if badge else ''}", 15, slot / WIDTH_FACTOR)
        items.append(Text(x, top + 80, label, 15, "link"))
    return items, boxes
