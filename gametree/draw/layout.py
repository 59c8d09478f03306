"""Chooses which nodes to draw, how large, and where.

`whole` lays out a complete tree. `focus` and `along` lay out one path of a larger tree, with the
rest folded away. `fitting` has more ways to make a textbook tree fit.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import floor
from typing import NamedTuple

from gametree.draw.badges import compact_width, value_badge
from gametree.draw.cards import (
    BESIDE,
    GAP,
    NOTE_SIZE,
    PLAIN,
    SPARE_BADGE,
    Card,
    Extras,
    add_turn_tags,
    branches,
    child_maker,
    more_card,
    node_card,
    width_of,
)
from gametree.draw.number_text import abbreviated_count
from gametree.draw.windows import box_size
from gametree.node import Node
from gametree.tree import best_children

GUTTER = 92  # the width of the left margin, which holds the names of the levels
PAD = 8
LABEL_HEIGHT, BADGE_HEIGHT, NOTE_HEIGHT, EDGE_HEIGHT = 17, 25, 17, 20
STUB = 7  # the length of an edge below its label
HEADING_HEIGHT = 26
MAX_WHOLE = 150  # more cards than this never fit at full size
MAX_WHOLE_DEPTH = 12

Reaches = dict[Card, tuple[float, float]]  # each card's extent to the left and to the right


@dataclass(frozen=True)
class Room:
    """The space that is available for a tree, in pixels."""

    width: float = 860
    height: float = 500
    tallest: float = 760  # a whole tree may scroll this far before it is folded


class Level(NamedTuple):
    """The heights of the parts of one row's cards, from the top down."""

    edge: float
    label: float
    tag: float
    board: float
    badge: float
    note: float
    step: float  # how much lower every second card stands


@dataclass
class Layout:
    """The cards of a tree, level by level, with their sizes and positions.

    All lengths are multiplied by `zoom` when the layout is painted.
    """

    rows: list[list[Card]]
    scale: float  # pixels per cell of a board
    width: float
    notes: bool  # whether each level has a line of small print
    beside: bool = False  # values stand beside the boards, which saves height
    folded: bool = False  # only one path and its siblings are drawn
    edge_height: float = EDGE_HEIGHT
    above: Sequence[Node] = ()  # the path to the top row, if that is not the root
    merged: bool = False  # a card may have several parents
    zoom: float = 1
    compact: bool = False  # small shapes, and leaves without boxes
    staggered: bool = False  # the bottom row is a zigzag
    turned: frozenset[int] = frozenset()  # the depths at which text reads upwards

    def level(self, row: list[Card]) -> Level:
        """Return the heights of the parts of the cards in `row`."""
        turned = row[0].depth in self.turned

        def line(texts: list[str]) -> float:
            if not any(texts):
                return 0
            return max(map(width_of, texts)) + 3 if turned else LABEL_HEIGHT

        edge, label = line([card.edge for card in row]), line([card.label for card in row])
        if edge:
            edge += STUB
        board = max(card.sprite.height for card in row) * self.scale
        badge: float = 19 if self.compact else BADGE_HEIGHT
        if turned:
            badge = max(compact_width(card.badge_width) for card in row) + 3
        if (self.beside and not turned) or all(card.shows_own_value for card in row):
            badge = 0
        tag = LABEL_HEIGHT if any(card.tag for card in row) else 0
        note: float = NOTE_HEIGHT if self.notes else 0
        if any(card.remark for card in row):
            note += NOTE_HEIGHT
        if windows := [card.window for card in row if card.window]:
            note += max(box_size(text)[1] for text in windows)
        if turned:
            note = max(width_of(card.note, NOTE_SIZE + 1) for card in row)
        parts = (edge, label, tag, board, badge, note)
        return Level(*parts, sum(parts) + 2 if self.staggered and row is self.rows[-1] else 0)

    def stretched(self, room: Room, most: float = 36) -> "Layout":
        """Lengthen the edges by up to `most` pixels to fill `room`, and return this layout.

        Steep edges are easier to follow.
        """
        spare = (room.height / self.zoom - self.height) / max(1, len(self.rows) - 1)
        self.edge_height += max(0, min(spare, most))
        return self

    @property
    def height(self) -> float:
        edges = self.edge_height * (len(self.rows) - 1)
        return sum(sum(self.level(row)) for row in self.rows) + edges + 2 * PAD


def whole(root: Node, room: Room, notes: bool = False, extras: Extras = PLAIN) -> Layout | None:
    """Lay out the whole tree as large as fits in `room`. Return None if it would be unreadable."""
    rows = all_rows(root, MAX_WHOLE, extras)
    return arrange(rows, room, notes) if rows and len(rows) <= MAX_WHOLE_DEPTH + 1 else None


def arrange(rows: list[list[Card]], room: Room, notes: bool) -> Layout | None:
    """Position the cards of `rows` at the largest scale that fits. Return None if none fits."""
    top = rows[0][0]
    smallest = top.sprite.smallest
    for scale in [*range(floor(top.sprite.largest), floor(smallest), -1), smallest]:
        for beside in (False, True):
            layout = Layout(rows, scale, 0, notes, beside)
            if layout.height > (room.tallest if scale == smallest else room.height):
                continue
            reaches = {card: card.reach(scale, beside) for card in top}
            if any(sum(sum(reaches[card]) for card in row) > room.width - GUTTER for row in rows):
                continue  # too wide even with no gaps, which is quicker to see
            # Spread out when there is room, so that a small tree is not a narrow strip.
            for gap in (60, 36, 20, 12, GAP + 3 if beside else GAP):
                layout.width = tidy(rows, reaches, gap)
                if layout.width <= room.width:
                    return layout.stretched(room)
    return None


def all_rows(root: Node, most: int, extras: Extras = PLAIN) -> list[list[Card]] | None:
    """Return a card for each node and skipped move, by level, or None if there are over `most`."""
    if root.size > most:
        return None
    rows, total = [[node_card(root, extras)]], 1
    for row in rows:
        add_turn_tags(row)
        for card in row:
            below = branches(card.node) if card.node else []
            if not card.node and card.is_textbook and card.position:
                # Books grey out all of a skipped branch.
                below = [(move,) for move in card.position.legal_moves()]
            if (total := total + len(below)) > most:
                return None
            card.children = [*map(child_maker(card, extras), below)] if below else []
        if children := [child for card in row for child in card.children]:
            rows.append(children)
    return rows


def tidy(rows: list[list[Card]], reaches: Reaches, gap: float, apart: float = 0) -> float:
    """Set the `x` of every card, and return the width of the layout.

    Each parent is centred over its children, and subtrees are packed as closely as possible.
    Siblings are at least `gap` from each other, and cousins at least `gap + apart`.
    """
    # A subtree's outline is the left and right end of each level, deepest first, and a shift to
    # add to them all. Joining two rewrites only the levels that both have, so the cost is linear.
    offsets: dict[Card, float] = {}
    outlines: dict[Card, tuple[list[tuple[float, float]], float]] = {}
    for card in (card for row in reversed(rows) for card in row):
        ends, shift = outlines.pop(card.children[0]) if card.children else ([], 0)
        offset = 0.0
        for child in card.children[1:]:
            new, own = outlines.pop(child)
            shared = range(-min(len(ends), len(new)), 0)
            offset = max(ends[i][1] - new[i][0] + (apart if i < -1 else 0) for i in shared)
            offset = offsets[child] = offset + shift - own + gap
            own += offset
            kept, base = (new, own) if len(new) > len(ends) else (ends, shift)
            for i in shared:
                kept[i] = (ends[i][0] + shift - base, new[i][1] + own - base)
            ends, shift = kept, base
        for child in card.children:
            offsets[child] = offsets.get(child, 0) - offset / 2
        shift -= offset / 2
        ends.append((-reaches[card][0] - shift, reaches[card][1] - shift))
        outlines[card] = ends, shift
    left = min(end for end, _ in ends)
    rows[0][0].x = GUTTER - left - shift
    for card in rows[0][0]:
        for child in card.children:
            child.x = card.x + offsets[child]
    return GUTTER + max(end for _, end in ends) - left + PAD


def focus(
    path: Sequence[Node],
    room: Room,
    *,
    from_top: bool = False,
    keep: Node | None = None,
    extras: Extras = PLAIN,
) -> Layout:
    """Lay out the nodes of `path`, their siblings, and the children of the last node.

    Levels that do not fit are dropped from the top, or from the bottom if `from_top` is true. If
    the last row is too long, the part around `keep` is shown.
    """
    # Only a finished layout shows how much height its probabilities and tags take.
    for extra_height in range(0, 2 * LABEL_HEIGHT + STUB + 7, 7):
        placed = _focus_layout(path, room, from_top, keep, extras, extra_height)
        is_smallest = len(placed.rows) <= 2 and placed.scale <= placed.rows[0][0].sprite.smallest
        heading = HEADING_HEIGHT if placed.above else 0
        if is_smallest or placed.height + heading <= room.height:
            break
    return placed.stretched(room) if from_top else placed


def along(line: Sequence[Node], active: Node, room: Room, extras: Extras = PLAIN) -> Layout:
    """Lay out `line`, a path from the root that passes through `active`.

    The layout starts at the root if the children of `active` still fit. Otherwise it starts lower.
    """
    placed = focus(line, room, from_top=True, extras=extras)
    deepest = active.depth + 1 if active.size > 1 else active.depth
    if len(placed.rows) <= deepest:
        return focus(active.path, room, extras=extras)
    return placed


def _focus_layout(
    path: Sequence[Node],
    room: Room,
    from_top: bool,
    keep: Node | None,
    extras: Extras,
    extra_height: int,
) -> Layout:
    """Make one attempt at `focus`, allowing `extra_height` on each level for labels."""
    parents = list(path if _branch_count(path[-1]) else path[:-1])
    sprite = node_card(path[0]).sprite
    usable = room.height - 2 * PAD + EDGE_HEIGHT - (0 if from_top else HEADING_HEIGHT)
    near = parents[:3] if from_top else parents[-3:]
    slot = (room.width - GUTTER - PAD) / max(map(_branch_count, near), default=1) - GAP
    badge_width = extras.badge_width or _badge_width
    spare = max([SPARE_BADGE, *(badge_width(child) for node in near for child in node.children)])
    beside = slot - BESIDE - spare >= sprite.width * sprite.smallest * 1.3
    text_height = (
        LABEL_HEIGHT + (0 if beside else BADGE_HEIGHT) + NOTE_HEIGHT + EDGE_HEIGHT + extra_height
    )
    scale_for_width = (slot - (BESIDE + spare if beside else 0)) / sprite.width
    most = max(2, floor(usable / (sprite.height * sprite.smallest + text_height)))
    scale_for_height = (usable / min(most, _levels_wanted(path[0])) - text_height) / sprite.height
    scale = max(sprite.smallest, floor(min(sprite.largest, scale_for_width, scale_for_height)))
    levels = max(2, floor(usable / (sprite.height * scale + text_height)))

    start = 0 if from_top else max(0, len(parents) - levels + 1)
    top = node_card(path[start], extras)
    top.x = (room.width + GUTTER - PAD) / 2
    add_turn_tags([top])
    placed = Layout(
        [[top]],
        scale,
        room.width,
        notes=True,
        beside=beside,
        folded=True,
        above=path[1 : start + 1],
    )
    parent = top
    for place in range(start, min(len(parents), start + levels - 1)):
        next_node = path[place + 1] if place + 1 < len(path) else keep
        parent.note = ""
        parent.children = _children_row(parent, next_node, placed, extras)
        placed.rows.append(parent.children)
        parent = next((card for card in parent.children if card.node == next_node), parent)
    return placed


def _badge_width(node: Node) -> float:
    badge = value_badge(node)
    return badge.width if badge else 0


def _branch_count(node: Node) -> int:
    """Return the number of a node's visited children and skipped moves."""
    return len(node.subtree.moves) + len(node.pruned)


def _levels_wanted(node: Node) -> int:
    """Return the number of levels in the largest branch from `node`, up to 4."""
    levels, subtree = 1, node.subtree
    while levels < 4 and subtree.children:
        subtree, levels = max(subtree.children, key=lambda child: child.size), levels + 1
    return levels


def _children_row(
    parent: Card, next_node: Node | None, placed: Layout, extras: Extras
) -> list[Card]:
    """Return positioned cards for as many children of `parent` as fit.

    The row includes `next_node`, or the best move if that is None.
    """
    node, scale, beside = parent.node, placed.scale, placed.beside
    assert node is not None
    below, make = branches(node), child_maker(parent, extras)
    wanted = [next_node] if next_node else best_children(node)[:1]
    centre = next((place for place, entry in enumerate(below) if entry in wanted), 0)
    available = placed.width - GUTTER - PAD
    most = max(1, min(len(below), floor(2 * available / (parent.sprite.width * scale))))
    start = max(0, min(centre - most // 2, len(below) - most))
    made = [*map(make, below[start : start + most])]
    add_turn_tags(made)

    def measured(card: Card) -> tuple[Card, float]:
        return card, sum(card.reach(scale, beside)) + GAP

    for space in " \n":  # if the row is crowded, write "12 below" on two lines
        for card in made:
            if card.node and card.node.size > 1:
                card.note = f"{abbreviated_count(card.node.size - 1)}{space}below"
        sized = [*map(measured, made)]
        if sum(width for _, width in sized) <= available:
            break
    for amount in range(most, 0, -1):
        first = max(0, min(centre - amount // 2, len(below) - amount))
        row = sized[first - start : first - start + amount]
        if first:
            row.insert(0, measured(more_card(first, parent.depth + 1)))
        if rest := len(below) - first - amount:
            row.append(measured(more_card(rest, parent.depth + 1)))
        if (total := sum(width for _, width in row)) <= available:
            break
    spread = max(0, min(24, (available - total) / len(row)))
    total += spread * len(row)
    ends = accumulate(width + spread for _, width in row)
    for (card, width), end in zip(row, ends, strict=True):
        card.x = end - width + (GAP - spread) / 2 + card.reach(scale, beside)[0]
    middle = (row[0][0].x + row[-1][0].x) / 2
    left = max(GUTTER, min(parent.x - middle, GUTTER + available - total))
    for card, _ in row:
        card.x += left
    return [card for card, _ in row]
