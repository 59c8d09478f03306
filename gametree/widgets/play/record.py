"""The moves of a game in `play`, and the list that shows them."""

from collections.abc import Callable
from html import escape
from itertools import groupby
from typing import NamedTuple

import ipywidgets

from gametree.draw.cards import look_of
from gametree.draw.descriptions import state
from gametree.engine import MoveValue
from gametree.look import Look
from gametree.position import CHANCE, Move, Position, other
from gametree.widgets.analysis import best_first
from gametree.widgets.base import on_change
from gametree.widgets.play.board import look_after
from gametree.widgets.play.review import Review, value_in_words
from gametree.wording import move_name, side


def describe_state(position: Position) -> str:
    """Say whose turn it is, or how the game ended and why."""
    if _must_pass(position):
        return f"{side(position)} has no move, and must pass."
    words, reason = state(position), "" if position.legal_moves() else position.why_over()
    return f"{words[0].upper()}{words[1:]}{reason and ': '}{reason.removesuffix('.')}."


def _must_pass(position: Position) -> bool:
    moves = position.legal_moves()
    return len(moves) == 1 and _is_pass(position, moves[0])


def _is_pass(position: Position, move: Move) -> bool:
    """Return whether `move` is called a pass, or is forced and changes only whose turn it is."""
    if position.player == CHANCE or position.look().is_textbook:
        return False
    if move is None or position.move_name(move).lower() == "pass":
        return True
    if len(position.legal_moves()) > 1:
        return False
    after = position.after(move)
    return after.player == other(position.player) and after.look().rows == position.look().rows


class _Play(NamedTuple):
    """A move, how many times in a row it was made, and the chance outcomes that followed."""

    side: str
    name: str
    outcomes: list[str]
    times: int = 1

    def __str__(self) -> str:
        name = f"{self.name} {_times(self.times)}" if self.times > 1 else self.name
        return f"{name} and got {', '.join(self.outcomes)}" if self.outcomes else name


def _times(amount: int) -> str:
    return "twice" if amount == 2 else f"{amount} times"


def _turn_in_words(turn: list[_Play]) -> str:
    moves = ", then ".join(map(str, turn))
    if len(turn) > 1 and not any(play.outcomes for play in turn):
        return f"{turn[0].side} moved {_times(len(turn))} in a row: {moves}."
    return f"{turn[0].side} played {moves}."


class Record:
    """The moves of a game so far. The board shows the position after the first `at` moves."""

    def __init__(self, start: Position) -> None:
        self.positions, self.moves, self.at = [start], list[Move](), 0
        self.names: list[tuple[str, str]] = []  # each move's side and name
        self.prints: dict[int, tuple[str, str]] = {}  # by `at`: a heading, and a player's output
        self.by_hand: set[int] = set()  # the indexes of the moves that a person made
        self.review: Review | None = None
        self.caption = ""  # the heading of an arena game, until its moves are changed
        self.dealt = 0  # how many of the first moves the arena chose

    @property
    def position(self) -> Position:
        return self.positions[self.at]

    @property
    def look(self) -> Look:
        if not self.at:
            return look_of(self.position)
        return look_after(self.positions[self.at - 1], self.moves[self.at - 1])

    @property
    def next_move(self) -> Move:
        return self.moves[self.at] if self.at < len(self.moves) else None

    @property
    def is_over(self) -> bool:
        return bool(self.moves) and not self.positions[-1].legal_moves()

    @property
    def verdict(self) -> str:
        """The review's sentence, at the end of the game and at the move that it is about."""
        if not self.review or self.at not in (self.review.turn, len(self.moves)):
            return ""
        if self.review.names_move and self.review.turn < self.dealt:
            return f"{self.review.sentence} The arena chose that move at random."
        return self.review.sentence

    def cut(self, at: int) -> None:
        """Discard all moves after the first `at`."""
        del self.positions[at + 1 :], self.moves[at:], self.names[at:]
        self.by_hand = {turn for turn in self.by_hand if turn < at}
        self.prints = {when: printed for when, printed in self.prints.items() if when <= at}
        self.at, self.review, self.caption, self.dealt = at, None, "", min(at, self.dealt)

    def add(self, move: Move) -> None:
        """Play `move` at the current position, and discard the moves that followed it before."""
        after = self.position.after(move)
        name = side(self.position), move_name(self.position, move)
        self.cut(self.at)
        self.positions.append(after)
        self.moves.append(move)
        self.names.append(name)
        self.at += 1

    def describe(self) -> str:
        """Return the sentence for the current position."""
        text = describe_state(self.position)
        if self._moves_again():
            text = f"{side(self.position)} moves again."
        is_rolled = self.at and self.positions[self.at - 1].player == CHANCE
        if self.at == len(self.moves) > 0 and (is_rolled or self.position.legal_moves()):
            text = f"{self._latest()} {text}"
        # The start of a replay does not give the result away.
        if self.review and self.verdict and (self.review.names_move or self.at == len(self.moves)):
            return f"{text} {self.verdict}"
        if self.at < self.dealt:
            return (
                f"{text} The arena chose the next move, {self.names[self.at][1]}, at random, as "
                "an opening."
            )
        if self.at < len(self.moves):
            return f"{text} In the game, the next move was {self.names[self.at][1]}."
        return text

    def _moves_again(self) -> bool:
        """Return whether the player to move also made the last move that was not a pass."""
        if not self.position.legal_moves() or _must_pass(self.position):
            return False
        earlier = reversed([*zip(self.positions, self.moves[: self.at], strict=False)])
        players = (p.player for p, move in earlier if p.player != CHANCE and not _is_pass(p, move))
        return next(players, None) == self.position.player

    def _latest(self) -> str:
        """Describe the last turn, with any roll that ended the turn before it.

        In the middle of a turn, describe only the last move.
        """
        if _is_pass(before := self.positions[-2], self.moves[-1]):
            return f"{side(before)} {'had no move, and ' if _must_pass(before) else ''}passed."
        plays: list[_Play] = []
        for position, (who, name) in zip(self.positions, self.names, strict=False):
            if position.player == CHANCE and plays:
                plays[-1].outcomes.append(name)
            elif plays and plays[-1].outcomes and plays[-1][:2] == (who, name):
                plays[-1] = plays[-1]._replace(times=plays[-1].times + 1)
            elif position.player != CHANCE:
                plays.append(_Play(who, name, []))
        if not plays:
            return f"Chance gave {', '.join(name for _, name in self.names)}."
        *earlier, last = ([*turn] for _, turn in groupby(plays, lambda play: play.side))
        if self.position.legal_moves() and side(self.position) in (last[0].side, "Chance"):
            turns = [last[-1:]]
        else:
            turns = [*(turn[-1:] for turn in earlier[-1:] if turn[-1].outcomes), last]
        return " ".join(map(_turn_in_words, turns))


def prints_box(record: Record) -> str:
    """Return HTML for the latest output of a player's function, up to the current move."""
    latest = max((at for at in record.prints if at <= record.at), default=None)
    if latest is None:
        return ""
    heading, text = map(escape, record.prints[latest])
    return _box("Printed", f"{heading}<pre>{text}</pre>")


def _box(label: str, html: str) -> str:
    """Return a box that scrolls, and that the keyboard can reach. `html` must be escaped."""
    return f"<div class=gt-values role=group aria-label='{label}' tabindex=0>{html}</div>"


class MoveList(ipywidgets.Select):  # type: ignore[misc]
    """The list of the game's moves. Choosing a move goes to the position after it."""

    def __init__(self, go: Callable[[int], object]) -> None:
        style = {"description_width": "initial"}
        super().__init__(description="Moves", rows=7, style=style)
        self._go, self._is_updating = go, False
        on_change(self, self._on_select)

    def _on_select(self) -> None:
        if not self._is_updating and self.index is not None:
            self._go(self.index)

    def show(self, record: Record) -> None:
        names = (
            f"{n}. {who}: {name}" + (" (random)" if n <= record.dealt else "")
            for n, (who, name) in enumerate(record.names, 1)
        )
        options, self._is_updating = ("Start", *names), True
        with self.hold_sync():
            self.options, self.index = options, record.at
        self._is_updating = False


def value_table(position: Position, values: dict[Move, MoveValue]) -> str:
    """Return an HTML table of each move's value in words, best move first."""
    lines = [
        f"<tr><th scope=row>{escape(move_name(position, move))}</th>"
        f"<td>{escape(value_in_words(position, values[move]))}</td></tr>"
        for move in best_first(position, values)
    ]
    return _box("Values of the moves", f"<table>{''.join(lines)}</table>") if lines else ""
