"""Formatting numbers, lists, positions and moves as text for people to read."""

from collections.abc import Sequence
from fractions import Fraction
from html import escape
from math import floor, isfinite, log10
from numbers import Rational
from typing import Any

from gametree.backup import SEATS
from gametree.node import Node, same_value
from gametree.position import CHANCE, Move, Position, X

REFRESH_SECONDS = 0.25  # how often a line of progress is written again
ASCII = str.maketrans({"−": "-", "∞": "inf", "≈": "~"})


def number(value: Any, *, plain: bool = False) -> str:
    """Format a value or a tuple of payoffs, with the signs −, ∞ and ≈, or in ASCII if `plain`.

    The text is exact, or else it begins with ≈.
    """
    if isinstance(value, tuple):
        return f"({', '.join(number(payoff, plain=plain) for payoff in value)})"
    text = rounded(value, 6)
    if "≈" in text and isinstance(value, Fraction):
        is_short = value.denominator < 1e6 and abs(value) < 1e11 and len(str(value)) < 12
        text = str(value).replace("-", "−") if is_short else rounded(value, 4)
    return text.translate(ASCII) if plain else text


def game_value(position: Position, value: Any, *, plain: bool = False) -> str:
    """Format a value in the game of `position`.

    A textbook tree is worked by hand, so it keeps its fractions. Any other game has short decimals,
    which are easier to compare.
    """
    text = number(value)
    if ("/" in text or "≈" in text) and not position.look().is_textbook:
        text = rounded(value, 3)
    return text.translate(ASCII) if plain else text


def rounded(value: Any, digits: int) -> str:
    """Format a decimal with up to `digits` significant digits, and with ≈ if that changes it."""
    if not isfinite(value):
        return str(float(value)).replace("-", "−").replace("inf", "∞")
    if isinstance(value, float) and abs(value) < 1e-13:  # probably a rounding error
        return "≈0" if value else "0"
    text = f"{round_to(value, digits) or 0:.{15 if abs(value) < 1e15 else digits}g}"
    is_exact = same_value(Fraction(text), value if isinstance(value, Rational) else float(value))
    return ("" if is_exact else "≈") + text.replace("-", "−")


def round_to(value: Any, digits: int) -> float:
    """Round `value` to `digits` significant digits, but never round its whole part."""
    if not float(value) or not isfinite(value):
        return float(value)
    return round(float(value), max(0, digits - 1 - floor(log10(abs(value)))))


def percent(share: float) -> str:
    """Format a share as the nearest whole percentage, but as 0% or 100% only if it is that."""
    text = f"{share:.0%}"
    return (
        text if same_value(share, round(share)) else {"0%": "<1%", "100%": ">99%"}.get(text, text)
    )


def two_decimals(value: float) -> str:
    """Format a number with exactly two decimals, and never as −0.00."""
    return f"{round(float(value), 2) or 0:.2f}".replace("-", "−")


def probability(chance: Any) -> str:
    """Format a probability: a Fraction as "1/6", and any other number as a decimal."""
    return str(chance) if isinstance(chance, Fraction) else number(chance)


def count(amount: int, noun: str, plural: str = "") -> str:
    """Return an amount with its noun, in the plural if needed: "1 node", "1,200 nodes"."""
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def listed(words: Sequence[str], conjunction: str = "and") -> str:
    """Join words into an English list, such as "a, b and c"."""
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def as_html(text: str) -> str:
    """Escape `text` for HTML in a notebook."""
    # Each dollar sign gets its own element, or a notebook would read a pair of them as a formula.
    return escape(text).replace("$", "<span>$</span>")


def one_line(position: Position) -> str:
    """Return the text of `position` on one line of at most 90 characters."""
    text = " / ".join(str(position).splitlines())
    return text if len(text) <= 90 else text[:87] + "..."


def side(position: Position, opponent: bool = False) -> str:
    """Return the game's name for the player to move, or for the opponent, such as "White"."""
    if position.player == CHANCE:
        return "Chance"
    if position.player in SEATS:
        return f"Player {SEATS[position.player] + 1}"
    x_name, o_name = position.look().sides
    if position.player == X:
        return o_name if opponent else x_name
    return x_name if opponent else o_name


def move_name(position: Position, move: Move) -> str:
    """Return the name of `move` in `position`.

    In a textbook tree, it is the name of the node that the move leads to, or else "2nd branch".
    """
    if not position.look().is_textbook:
        return position.move_name(move)
    place = move + 1
    ending = "th" if 10 < place % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return position.after(move).look().name or f"{place}{ending} branch"


def branch_name(node: Node) -> str:
    """Return the name of the move that led to `node`, or "start" for the root."""
    return move_name(node.parent.position, node.move) if node.parent else "start"


def way_to(node: Node) -> str:
    """Return the last four moves that lead to `node`, as text that identifies it in a picture."""
    return " → ".join(map(branch_name, node.path[1:][-4:])) or "the root"
