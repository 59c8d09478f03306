"""How a picture writes values and counts. `wording.number` formats the numbers themselves."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from gametree.node import Node, same_value
from gametree.position import CHANCE
from gametree.wording import game_value, number, round_to, rounded

SIGNS = {"=": "", "<=": "≤ ", ">=": "≥ ", "?": ""}
MIN_DIGITS, MAX_DIGITS = 2, 15  # significant digits of a rounded estimate


def value_text(node: Node) -> str:
    """Return a node's value with its bound: "3", "≤ 3", "≥ 3", or "3?" if it is not proved."""
    if node.value is None:
        return "unknown"
    text = SIGNS[node.bound] + game_value(node.position, node.value)
    return f"{text}?" if node.bound == "?" else text


def plain_value_text(node: Node) -> str:
    """Return a node's value in ASCII, or what its call returned if that was not a value."""
    if node.value is None or node.subtree.reading in ("move", "as returned"):
        return f"returned {node.returned}" if node.returned else "?"
    value = game_value(node.position, node.value, plain=True)
    return {"=": value, "?": f"{value}?"}.get(node.bound, f"{node.bound} {value}")


def tally_text(node: Node) -> str:
    """Return a Monte Carlo node's total score and its number of visits, as in "2.5/7"."""
    total = round(float(node.subtree.total), 2)
    return f"{'' if same_value(total, node.subtree.total) else '≈'}{number(total)}/{node.visits}"


def abbreviated_count(nodes: int) -> str:
    """Return a count in a few characters: "549,945", "≈12.3M" or "≈1.2e12"."""
    if nodes < 1_000_000:
        return f"{nodes:,}"
    if nodes < 1_000_000_000:
        return f"{rounded(nodes / 1_000_000, 3)}M"
    text = f"{Decimal(nodes):.1e}".replace("+", "")  # a count can be too large for a float
    return text if Decimal(text) == nodes else f"≈{text}"


def digits_for(nodes: Iterable[Node]) -> int:
    """Return the fewest digits that keep each node's best move distinct from its worse moves."""
    pairs = {
        (node.value, child.value)
        for node in nodes
        for child in node.children
        if node.position.player != CHANCE and not same_value(node.value, child.value)
    }
    enough = (
        digits
        for digits in range(MIN_DIGITS, MAX_DIGITS)
        if all(round_to(best, digits) != round_to(other, digits) for best, other in pairs)
    )
    return next(enough, MAX_DIGITS)


def rounded_text(value: Any, digits: int) -> str:
    """Return `value` rounded to `digits` significant digits, with "≈" if that changes it.

    The exact value is returned instead if it takes no more characters.
    """
    full, text = number(value), rounded(value, digits)
    return full if "≈" not in full and len(full) <= len(text) else text
