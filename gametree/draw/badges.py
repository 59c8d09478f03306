"""Badges: the small boxes that show a node's value below or beside its board."""

from typing import Literal, NamedTuple

from gametree.draw.number_text import tally_text, value_text
from gametree.draw.scene import Rect, Shape, Text, shorten, text_width
from gametree.node import Node
from gametree.wording import game_value, move_name

VALUE_SIZE, COMPACT_SIZE = 17, 15

BadgeKind = Literal["exact", "estimate", "returned", "so far", "question", "interval", "tally"]


class Badge(NamedTuple):
    """The text of a value, and the kind of value, which decides how its box is drawn."""

    text: str
    kind: BadgeKind = "exact"

    @property
    def width(self) -> float:
        return max(28, text_width(self.text, VALUE_SIZE) + 11)


def value_badge(node: Node) -> Badge | None:
    """Return the badge for a node's value, or None if the node has nothing to show.

    If a traced call returned something other than a value for X, the badge shows what it returned.
    """
    reading, text = node.subtree.reading, node.returned
    if reading == "tally":
        return Badge(tally_text(node), "tally")
    if reading == "move":
        text = f"plays {move_name(node.position, node.subtree.choice)}"
    elif node.value is not None and reading == "as returned":
        text = game_value(node.position, node.value)
    elif node.value is not None:
        star = "*" if reading == "turned" else ""
        return Badge(value_text(node) + star, "estimate" if node.estimated else "exact")
    return Badge(shorten(text, VALUE_SIZE, 150), "returned") if text else None


def compact_width(width: float) -> float:
    """Return the width in a compact layout of a badge whose normal width is `width`."""
    return (width - 11) * COMPACT_SIZE / VALUE_SIZE + 3 if width else 0


def badge_shapes(
    badge: Badge, x: float, y: float, compact: bool = False, turned: bool = False
) -> list[Shape]:
    """Return a badge's box and text, centred on (x, y).

    The kinds differ in outline as well as in colour, so they can be told apart in black and white.
    """
    width, height = (compact_width(badge.width), 16.0) if compact else (badge.width, 22.0)
    width, height = (height, width) if turned else (width, height)
    box = Rect(x - width / 2, y - height / 2, width, height)
    if badge.kind == "exact":
        box, ink = box._replace(fill="ink", radius=4), "paper"
    elif badge.kind in ("estimate", "tally"):
        radius = 8 if compact else 11
        box, ink = box._replace(fill="paper", stroke="ink", dashed=True, radius=radius), "ink"
    elif badge.kind == "interval":
        box, ink = box._replace(fill="paper", stroke="faint", radius=4), "ink"
    elif badge.kind == "returned":
        box, ink = box._replace(fill="paper", stroke="link"), "link"
    else:
        box, ink = box._replace(fill="glow", stroke="active", radius=4), "ink"
    size = COMPACT_SIZE if compact else VALUE_SIZE
    bold = badge.kind not in ("so far", "interval")
    text = Text(x, y, badge.text, size, ink, bold=bold, turned=turned)
    return [box._replace(thickness=1.6), text]
