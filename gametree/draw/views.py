"""The entry points that turn a position or a tree into a `Picture`."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path

from gametree.draw import boards, fitting, layout
from gametree.draw.annotations import EdgeLabels, TreeState, annotate
from gametree.draw.cards import Card, look_of, search_note
from gametree.draw.descriptions import alt_text, leaves_seen, state
from gametree.draw.diagram import MIN_WIDTH, Diagram
from gametree.draw.graph import dot, graphml
from gametree.draw.layout import PAD, Layout, Room
from gametree.draw.merged import merged_picture
from gametree.draw.opening import MAX_LEVELS, opening_picture
from gametree.draw.picture import ENDINGS, Picture, save_as
from gametree.draw.scene import Placed, Scene, Text, text_width
from gametree.draw.style import Style, style_of
from gametree.errors import TreeTooLarge, require_whole_number
from gametree.look import Look
from gametree.node import Node
from gametree.position import Move, Position
from gametree.tree import GameTree, best_children, build_tree, follow
from gametree.wording import one_line

MIN_EDGES = 8  # in a tight space, edges are this much longer than the least, to hold their marks


def position_picture(position: Position, look: Look | None = None) -> Picture:
    """Return a picture of one position, with its coordinates and whose turn it is.

    `look` replaces the position's own look. A textbook position is drawn as its tree, without
    values.
    """
    look = look or look_of(position)
    if look.is_textbook and position.legal_moves():
        try:
            return tree_picture(build_tree(position), values=False)
        except TreeTooLarge:
            pass
    sprite = boards.paint(boards.in_full(look))
    scale = min(1.5 * sprite.largest, max(sprite.smallest, 320 / max(sprite.width, sprite.height)))
    caption = state(position)
    label_margin = 20 if boards.labels(look, scale, 0, 0) else 0
    width = max(sprite.width * scale + 2 * label_margin, text_width(caption, 16)) + 16
    height = sprite.height * scale + label_margin + 40
    left = (width - sprite.width * scale) / 2
    scene = Scene(
        width, height, [Placed(sprite, left, 8, scale)], f"{one_line(position)}, {caption}."
    )
    scene.items += [*boards.labels(look, scale, left, 8), Text(width / 2, height - 16, caption, 16)]
    return Picture(scene)


def tree_picture(
    tree: GameTree,
    values: bool = True,
    focus: Sequence[Move] | None = None,
    merge: bool = False,
    title: str = "",
    room: Room | None = None,
    *,
    whole: bool = False,
    edges: EdgeLabels = None,
    intervals: bool = False,
    opening: int | None = None,
    windows: bool = False,
    style: Style | str | None = None,
    line: Sequence[Move] = (),
) -> Picture:
    """Return a picture of `tree`: all of it if it fits, and otherwise one path through it.

    `room` is the space available on the screen. `line` is a line of play from the root, which is
    marked and unfolded. `GameTree.view` describes the other options.
    """
    if opening is False:
        opening = None
    _refuse_conflicts(
        merge=merge,
        opening=opening is not None,
        focus=focus is not None,
        whole=whole,
        edges=bool(edges),
        intervals=intervals,
        windows=windows,
    )
    if intervals and not values:
        raise ValueError("Intervals reveal the values. Show both, or neither.")
    if not values:
        tree = _without_pruning(tree)
    root = tree.root
    if merge:
        return merged_picture(tree, values, title, room or Room(), style_of(style))
    if opening is not None:
        levels = 2 if opening is True else require_whole_number("opening", opening, 1, MAX_LEVELS)
        return opening_picture(root, levels, values, title, style_of(style))
    active = follow(root, tuple(focus or ()))
    tree_state = TreeState(values)
    tree_state.active = active if focus else None
    tree_state.line = follow(root, tuple(line)).path
    extras = annotate(root, [tree_state], edges, intervals, windows)
    notes = root.size <= fitting.MAX_NODES and any(map(search_note, root))
    caption = leaves_seen(root) if values else ""
    alt = " ".join(filter(None, (title, alt_text(root, values), caption, tree.problem)))

    def painted(
        placed: Layout, for_print: Callable[[], Scene] | None = None, width: float = MIN_WIDTH
    ) -> Picture:
        _add_search_notes([card for row in placed.rows for card in row])
        diagram = Diagram(placed, tree_state, title, width)
        scene = diagram.scene(footnote=tree.problem or "", caption=caption)
        scene.alt = alt
        return Picture(scene, for_print, diagram=diagram, style=style, for_room=for_room)

    def for_room(space: Room) -> Scene | None:
        """Paint the whole tree with full-size type, in as little more than `space` as possible."""
        if is_reduced:  # at full size, it would be scaled down until it could not be read
            return None
        rows = layout.all_rows(root, layout.MAX_WHOLE, extras)
        for growth in (1.06**step for step in range(25)):
            width, height = space.width * growth, space.height * growth
            if width < MIN_WIDTH / 2 or text_width(title, 18) + 2 * PAD > width:
                continue
            # The first layout shows how much height the title and the legend take.
            if rows and (first := layout.arrange(rows, Room(width, height, height), notes)):
                height -= painted(first, width=width).scene.height - first.height
                rest = Room(width, height - MIN_EDGES * len(rows), height - MIN_EDGES * len(rows))
                if placed := layout.arrange(rows, rest, notes):
                    return painted(placed.stretched(Room(width, height)), width=width).scene
        return None

    def on_page() -> Layout | None:
        if windows:  # they cannot be turned, so a large tree needs a larger page
            fitted = fitting.fit(root, fitting.PAGE, notes=notes, extras=extras)
            return fitted or fitting.unbounded(root, notes, extras)
        return fitting.on_page(root, notes, extras)

    screen = room or Room()
    placed = fitting.fit(root, screen, notes=notes, extras=extras, smallest=fitting.SCREEN_TEXT)
    is_reduced = placed is None or placed.compact
    if placed is None and whole:
        placed = fitting.fit(root, fitting.PAGE, notes=notes, extras=extras)
        placed = placed or fitting.unbounded(root, notes, extras)
        if placed is None:
            raise TreeTooLarge(
                f"A tree is drawn whole up to {fitting.MAX_NODES:,} nodes, and this one has more. "
                "Give it a depth, or start from a later position."
            )
        return painted(placed)
    if placed is None:
        last = tree_state.line[-1] if active in tree_state.line else active
        placed = layout.along([*last.path[:-1], *_main_line(last, values)], active, screen, extras)
    is_printable = not placed.folded and not placed.compact and placed.height <= fitting.PAGE.height
    if is_printable or room or focus or not root.position.look().is_textbook:
        return painted(placed)
    return painted(placed, lambda: painted(on_page() or placed).scene)


def save_tree(tree: GameTree, path: str | PathLike[str], dpi: float) -> None:
    """Write `tree` as a picture or as a graph, according to the extension of `path`."""
    if Path(path).suffix.lower() in ENDINGS:
        tree_picture(tree).save(path, dpi)
    else:  # the pictures' extensions are listed for the sake of the error message
        graphs: dict[str, Callable[[], str | bytes]]
        graphs = {".graphml": lambda: graphml(tree), ".dot": lambda: dot(tree)}
        save_as(path, {**dict.fromkeys(ENDINGS, str), **graphs})


def _refuse_conflicts(**options: bool) -> None:
    """Raise ValueError if `merge` or `opening`, which come first, is given with another option."""
    given = [name for name, is_given in options.items() if is_given]
    if len(given) > 1 and given[0] in ("merge", "opening"):
        raise ValueError(f"Give {given[0]} or {given[1]}, not both.")


def _without_pruning(tree: GameTree) -> GameTree:
    """Return a pruned textbook tree rebuilt in full, so that a question does not show its answer.

    Any other tree is returned unchanged.
    """
    root = tree.root
    if not root.position.look().is_textbook or not any(node.pruned for node in root):
        return tree
    depth = max(node.depth for node in root) if any(node.estimated for node in root) else None
    return GameTree(build_tree(root.position, depth=depth).root, tree.problem)


def _main_line(node: Node, values: bool) -> list[Node]:
    """Return the line of best play from `node`, or the first moves if the values are hidden."""
    line = [node]
    while len(line) < layout.MAX_WHOLE_DEPTH and (children := line[-1].children):
        best = best_children(line[-1]) if values else []
        line.append((best or children)[0])
    return line


def _add_search_notes(cards: list[Card]) -> None:
    """Give each card its `search_note`, and number the nodes that those notes refer to."""
    sources = {card.node.source for card in cards if card.node}
    for card in cards:
        if card.node and (note := search_note(card.node)):
            card.note = note
        elif card.node and card.node.index in sources:
            card.note = f"#{card.node.index}"
