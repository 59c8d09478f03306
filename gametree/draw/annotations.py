"""What is written on a tree: the values known at one moment, intervals, and edge labels."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from string import ascii_lowercase
from typing import Any

from gametree.backup import SEATS, UNKNOWN, Range, range_of
from gametree.draw.badges import Badge, value_badge
from gametree.draw.cards import Card, Extras
from gametree.draw.windows import BLANK, Update, cut_off_text, history_text, window_updates
from gametree.games.lettering import free_letters
from gametree.node import Node
from gametree.position import Move, Position
from gametree.tree import is_scored
from gametree.wording import count, game_value

Path = tuple[Move, ...]
EdgeLabels = bool | str | Iterable[object] | Mapping[Any, object] | None


class TreeState:
    """Tells a `Diagram` what to show about each node.

    This class shows a finished tree. The stepper and the practice sheet subclass it to show a
    search that is in progress.
    """

    active: Node | None = None  # the node to highlight
    line: Sequence[Node] = ()  # the nodes of a line of play to mark
    link: tuple[int, int] | None = None  # the indices of a table hit and of the node that it reuses
    fades = False  # whether to fade the nodes that the search has not reached yet
    interval: Callable[[Node], Badge | None] | None = None  # its badge replaces the value's
    window: Callable[[Node], str] | None = None  # its lines are written below the value

    def __init__(self, values: bool = True, *, best_play: bool = True) -> None:
        self.values, self._best_play = values, best_play

    def reached(self, node: Node) -> bool:
        """Return whether the search has arrived at `node`."""
        return True

    def finished(self, node: Node) -> bool:
        """Return whether the search of `node` is over, so that its best moves may be shown."""
        return self.values and self._best_play

    def shows_skipped(self, node: Node) -> bool:
        """Return whether to mark the moves that the search skipped at `node`."""
        return self.values

    def is_cut(self, node: Node) -> bool:
        """Return whether to draw `node` as pruned, although it is in the tree."""
        return False

    def on_stack(self, node: Node) -> bool:
        """Return whether the call for `node` is still running."""
        return False

    def badge(self, node: Node) -> Badge | None:
        """Return the value to show for `node`, or None to show no value."""
        return value_badge(node) if self.values else None

    def note(self, card: Card) -> str:
        """Return the small text to show below `card`."""
        return card.note

    def has_made(self, node: Node, update: Update) -> bool:
        """Return whether the search has made this change to the α or β of `node`."""
        return True

    def margin(self, depth: int) -> tuple[str, ...]:
        """Return extra lines to write below the name of the level at `depth`."""
        return ()


def annotate(
    root: Node,
    states: Sequence[TreeState],
    edges: EdgeLabels = None,
    intervals: bool = False,
    windows: bool = False,
    cut_offs: bool = False,
) -> Extras:
    """Return the edge labels, badge widths and windows that the layout must leave room for.

    Each of `states` is also changed to show what is asked for: `intervals` in place of values,
    `windows` at every node, or only the α and β that caused `cut_offs`.
    """
    labels = _edge_labels(root.position, edges) if edges else {}
    if intervals and root.position.player in SEATS:
        raise ValueError("Payoff tuples have no intervals. Leave out that option.")
    if intervals:
        for state in states:
            state.interval = Intervals(root, state).badge

    def widest(node: Node) -> float:
        shown = ((s.interval and s.interval(node)) or s.badge(node) for s in states)
        return max((badge.width for badge in (*shown, value_badge(node)) if badge), default=0)

    if not (windows or cut_offs):
        return Extras(labels, widest)
    updates = window_updates(root) if states[0].values else None
    for state in states:
        state.window = partial(_window_text, state, updates, windows)
    return Extras(
        labels,
        widest,
        window=lambda node: max((s.window(node) for s in states if s.window), key=len),
    )


def _window_text(
    state: TreeState, updates: Callable[[Node], list[Update]] | None, in_full: bool, node: Node
) -> str:
    """Return what `state` shows of the α and β at `node`. Without `updates`, it is a question."""
    if node.size == 1 or not state.reached(node):
        return ""
    if updates is None:
        return BLANK
    made = [update for update in updates(node) if state.has_made(node, update)]
    cut = cut_off_text(node, made[-1], not in_full) if state.shows_skipped(node) else ""
    return f"{history_text(made)}\n{cut}".strip() if in_full else cut


def _edge_labels(root: Position, edges: Any) -> dict[Path, str]:
    """Return each edge's label, keyed by its path of moves, from the `edges` option of `view`."""
    if not root.look().is_textbook:
        raise ValueError("Edge labels are for textbook trees. A game's moves have their names.")
    nodes: list[tuple[Path, Position]] = [((), root)]  # level by level
    for path, position in nodes:
        nodes += (((*path, move), position.after(move)) for move in position.legal_moves())
    names = {path: position.look().name for path, position in nodes}
    paths = [*names][1:]
    if edges is True:
        inner = [path for path, position in nodes if position.legal_moves()]
        letters = {path: names[path].lower() for path in inner}
        if len(set(letters.values())) < len(inner) or not all(map(str.isalpha, letters.values())):
            # A node without a unique alphabetic name takes an unused letter.
            uses = Counter(letters.values())
            free = free_letters(ascii_lowercase, uses)
            letters = {
                p: s if s.isalpha() and uses[s] == 1 else next(free) for p, s in letters.items()
            }
        return {path: f"{letters[path[:-1]]}{path[-1] + 1}" for path in paths}
    if isinstance(edges, Mapping):
        for key in edges.keys() - {*paths, *(names[path] for path in paths)}:
            raise ValueError(
                f"No edge leads to {key!r}. Give the name of a node below the root, or the moves "
                "that lead to it, as in {'B': 'left', (0, 2): 'right'}."
            )
        return {path: str(edges.get(path, edges.get(names[path], ""))) for path in paths}
    if isinstance(edges, str):
        edges = [word.strip() for word in edges.split("," if "," in edges else None)]
    if not isinstance(edges, Iterable):
        raise TypeError(f"Edge labels are True, a list or a dict, not {edges!r}.")
    words = [*map(str, edges)]
    if len(words) == len(paths):
        return dict(zip(paths, words, strict=True))
    if len(words) == (most := max((len(position.legal_moves()) for _, position in nodes))):
        return {path: words[path[-1]] for path in paths}
    raise ValueError(
        f"There are {count(len(paths), 'edge')}, but {count(len(words), 'label')}. Give one for "
        f"each edge, level by level; or {most}, to use at every node."
    )


class Intervals:
    """The range in which each node's value must lie, given the leaves that `state` has seen."""

    def __init__(self, root: Node, state: TreeState) -> None:
        self._root, self._state = root, state
        self._known: dict[Node, Range] = {}

    def badge(self, node: Node) -> Badge | None:
        """Return a badge of the form "[low, high]", or None for a leaf."""
        if is_scored(node):
            return None  # a leaf has its value
        low, high = (game_value(node.position, end) for end in self._range(node))
        return Badge(f"[{low}, {high}]", "interval")

    def _range(self, node: Node) -> Range:
        """Return the lowest and the highest value that `node` can still have."""
        known, waiting = self._known, [node]  # no recursion: a game can be very deep
        while waiting:
            here = waiting.pop()
            is_finished = self._state.finished(here)
            if here in known:
                continue
            if is_finished and here.bound == "=" and here.value is not None:
                known[here] = here.value, here.value
                continue
            below = [child for child in here.children if self._state.reached(child)]
            if is_finished and here.source is not None:
                below = [self._node_at(here.source)]
            if missing := [child for child in below if child not in known]:
                waiting += [here, *missing]
            elif here.size > 1:
                low, high = range_of(here.position, {c.move: known[c] for c in below})
                if here.bound == "=" and here.value is not None and here.estimated:
                    # In a quiescence search, a player may keep the estimate and make no move.
                    low, high = min(low, here.value), max(high, here.value)
                known[here] = low, high
            elif is_finished and not here.position.legal_moves() and not here.estimated:
                known[here] = here.position.score(), here.position.score()
            else:
                known[here] = known[below[0]] if below else UNKNOWN
        return known[node]

    def _node_at(self, index: int) -> Node:
        """Return the node with this preorder index."""
        node = self._root
        while node.index != index:
            node = next(child for child in reversed(node.children) if child.index <= index)
        return node
