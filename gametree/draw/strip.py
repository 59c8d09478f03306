"""Draws one line of play as a strip of boards, and marks the horizon where the search stopped."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from gametree.draw.badges import Badge, badge_shapes
from gametree.draw.cards import LABEL_SIZE, NOTE_SIZE, node_card, width_of
from gametree.draw.descriptions import state
from gametree.draw.layout import PAD
from gametree.draw.scene import Line, Placed, Rect, Scene, Text, shorten
from gametree.node import Node, same_value
from gametree.position import CHANCE
from gametree.wording import branch_name, game_value, side

GAP, BOARD_HEIGHT, MIN_SLOT = 20, 48, 56


def append_line(
    scene: Scene,
    heading: str,
    seen: Sequence[Node],
    beyond: Sequence[Node],
    estimate: str,
    truths: Mapping[Node, float],
) -> dict[Node, Rect]:
    """Add a strip of boards to the bottom of `scene`.

    Args:
        scene: The scene to extend.
        heading: The title of the strip.
        seen: The nodes of the line that the search visited, from the first to its leaf.
        beyond: The nodes that continue the line after that leaf.
        estimate: The leaf's estimated value, as text.
        truths: The true values of the nodes in `seen`, where they are known.

    Returns:
        The area of each board of `seen` that had room to be drawn.
    """
    leaf, cards = seen[-1], {node: node_card(node) for node in (*seen, *beyond)}
    sprite, tallest = cards[leaf].sprite, max(card.sprite.height for card in cards.values())
    scale = max(sprite.smallest, min(sprite.largest, BOARD_HEIGHT / tallest))
    scale = sprite.smallest if cards[leaf].look.surface == "text" else scale
    captions = {n: f"true {game_value(n.position, value)}" for n, value in truths.items()}
    captions |= {
        n: state(n.position) for n in beyond if not (cards[n].mover or cards[n].is_textbook)
    }
    captions[leaf] = estimate
    slots = {
        node: max(
            MIN_SLOT,
            card.sprite.width * scale,
            *map(width_of, (card.label, captions.get(node, ""))),
        )
        for node, card in cards.items()
    }
    turn, note = turning_point(truths)
    wanted = [*filter(None, [turn, seen[0], turn and turn.parent]), *beyond[:1], *seen, *beyond]
    top = scene.height + 42
    middle, bottom = top + tallest * scale / 2, top + tallest * scale
    scene.items += [
        Line(((0, scene.height), (scene.width, scene.height)), "faint"),
        Text(PAD, top - 29, shorten(heading, 14, scene.width), LABEL_SIZE, "ink", "start", True),
    ]
    scene.height, boxes, left = bottom + 28, {}, float(PAD)
    if note:
        scene.items.append(
            Text(PAD, bottom + 37, shorten(note, 14, scene.width), 14, "link", "start")
        )
        scene.height += 20
    horizon, before = left, None
    for entry in _entries_that_fit(
        slots, {leaf, [*cards][-1]}, wanted, scene.width - 2 * PAD - GAP
    ):
        slot = GAP + (MIN_SLOT if isinstance(entry, int) else slots[entry])
        if before is leaf:
            left += GAP
        elif before:
            scene.items.append(Text(left, middle, "→", LABEL_SIZE, "muted"))
        x, left, before = left + slot / 2, left + slot, entry
        if isinstance(entry, int):
            scene.items.append(Text(x, middle, f"{entry} more", NOTE_SIZE, "muted"))
            continue
        card, is_seen = cards[entry], entry in seen
        width, height = card.sprite.width * scale, card.sprite.height * scale
        if is_seen:
            boxes[entry] = Rect(x - width / 2, top, width, height)
        scene.items += [
            Text(x, top - 10, card.label, LABEL_SIZE, "ink" if is_seen else "link"),
            Placed(card.sprite, x - width / 2, top, scale),
        ]
        if entry is leaf:
            scene.items += badge_shapes(Badge(estimate, "estimate"), x, bottom + 14)
            horizon = left
        elif entry in captions:
            scene.items.append(
                Text(x, bottom + 14, captions[entry], NOTE_SIZE, "link", bold=is_seen)
            )
    if leaf.size == 1 and leaf.position.legal_moves():
        x = horizon
        scene.items.append(Line(((x, top - 16), (x, bottom + 24)), "active", 2.5, True))
        scene.items.append(Text(x + 12, middle, "horizon", 15, "active", bold=True, turned=True))
    return boxes


def turning_point(truths: Mapping[Node, float]) -> tuple[Node | None, str]:
    """Return the first node at which a line's true value changes, and a sentence about it.

    Return (None, "") if the value never changes.
    """
    values = [*truths.values()]
    turn = next((node for node in truths if not same_value(truths[node], values[0])), None)
    if turn is None or turn.parent is None:
        return None, ""
    before, move = turn.parent.position, f"move {turn.depth} ({branch_name(turn)})"
    cause = "by chance" if before.player == CHANCE else f"a mistake by {side(before)}"
    when = f"at {move}, {cause}" if turn.parent in truths else f"by {move}"
    first, then, last = (game_value(before, v) for v in (values[0], truths[turn], values[-1]))
    text = f"On this line the true value goes from {first} to {then}"
    later = "" if same_value(values[-1], truths[turn]) else f" Later it is {last}."
    return turn, f"{text} {when}.{later}"


def _entries_that_fit(
    slots: Mapping[Node, float], kept: set[Node], wanted: Sequence[Node], room: float
) -> list[Node | int]:
    """Return the nodes to draw in order, with a count in place of each run that is left out.

    The nodes in `kept` are always drawn. Those in `wanted` are added one by one while they fit in
    `room`. `slots` gives the width of every node of the line.
    """

    def line(nodes: set[Node]) -> list[Node | int]:
        runs = ((is_in, [*run]) for is_in, run in groupby(slots, nodes.__contains__))
        return [entry for is_in, run in runs for entry in (run if is_in else [len(run)])]

    for more in ({*slots}, *({node} for node in wanted)):
        widths = [MIN_SLOT if isinstance(e, int) else slots[e] for e in line(kept | more)]
        if sum(widths) + GAP * len(widths) <= room:
            kept = kept | more
    return line(kept)
