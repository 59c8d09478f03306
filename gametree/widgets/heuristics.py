"""`compare_heuristics`: estimates beside true values, at any depth."""

from collections.abc import Iterable, Mapping
from functools import partial

import ipywidgets

from gametree import runners
from gametree.backup import best_for
from gametree.board import Heuristic
from gametree.draw import layout, legend, tree_picture
from gametree.draw.annotations import TreeState
from gametree.draw.badges import Badge
from gametree.draw.cards import Extras
from gametree.draw.diagram import Diagram
from gametree.draw.number_text import digits_for, rounded_text
from gametree.draw.picture import Picture
from gametree.draw.strip import append_line, turning_point
from gametree.engine.plans import require_two_sides
from gametree.errors import require_whole_number
from gametree.node import Node, same_value
from gametree.position import CHANCE, Move, Position, X, sign
from gametree.runners import limits
from gametree.tree import GameTree, best_children, build_tree, follow, furthest, moves_to
from gametree.widgets.analysis import is_small, proved_values
from gametree.widgets.base import SceneView, Sentence, Widget, button, on_change, row, some_of
from gametree.widgets.front import board_target
from gametree.wording import branch_name, count, game_value, one_line, side, way_to

ROOM = layout.Room(height=360, tallest=360)
MAX_DEPTH = 9
GAME_ESTIMATE = "the game's estimate()"


def compare_heuristics(
    position: Position,
    heuristics: Heuristic | Iterable[Heuristic] | Mapping[str, Heuristic] = (),
    *,
    depth: int = 2,
) -> "HeuristicViewer":
    """Show a depth-limited search with its estimates beside the true values.

    The widget has a slider for the depth and a menu of heuristics. It says whether the move that
    the estimates choose is really a best move.

    Args:
        position: The position to search from, in a game for two players.
        heuristics: A `heuristic(board)` function, a list of them, or a dict of them by name. The
            game's own `estimate()` is added to the menu if the game has one.
        depth: The depth to start with, from 1 to 9.

    Returns:
        A `HeuristicViewer` widget.

    Raises:
        TypeError: If a heuristic is not a function.
        ValueError: If `depth` is out of range.

    Example:
        >>> import gametree as gt
        >>> position = gt.games.TicTacToe.parse("XX-/OO-/---")
        >>> viewer = gt.compare_heuristics(position, depth=1)
        >>> viewer.sentence.endswith("The true values agree.")
        True
    """
    position = require_two_sides(position)
    named: dict[str, Heuristic | None]
    if isinstance(heuristics, Mapping):
        named = dict(heuristics)
    else:
        named = {}
        for function in heuristics if isinstance(heuristics, Iterable) else [heuristics]:
            name = getattr(function, "__name__", "heuristic")
            named[f"{name} ({len(named) + 1})" if name in named else name] = function
    if not all(map(callable, named.values())):
        raise TypeError("Each heuristic must be a function. Pass its name, with no brackets.")
    if type(position).estimate is not Position.estimate or not named:
        named[GAME_ESTIMATE] = None
    return HeuristicViewer(position, named, require_whole_number("depth", depth, 1, MAX_DEPTH))


class HeuristicViewer(Widget):
    """The widget that `compare_heuristics` returns.

    Attributes:
        depth: The slider. Set `depth.value` to search to another depth.
        heuristic: The menu. Set `heuristic.value` to the name of another heuristic.
    """

    def __init__(self, position: Position, named: dict[str, Heuristic | None], depth: int) -> None:
        self._position, self._named = position, named
        self._true_values = _TrueValues(position)
        self._trees: dict[tuple[str, int], GameTree] = {}
        self._moves: tuple[Move, ...] = ()  # the moves that lead to the highlighted board
        self._drawn: dict[str, tuple[Move, ...]] = {}  # the moves that lead to each target, by key
        self._picture, self._sentence = SceneView(lambda k: self._go(self._drawn[k])), Sentence()
        style = {"description_width": "initial"}
        self.depth = ipywidgets.IntSlider(
            depth, 1, MAX_DEPTH, description="Depth", continuous_update=False, style=style
        )
        self.heuristic = ipywidgets.Dropdown(
            options=list(named), description="Heuristic", style=style
        )
        on_change(self.depth, self._show)
        on_change(self.heuristic, self._show)
        top = button("Top", lambda: self._go(()))
        up = button("Up", lambda: self._go(self._moves[:-1]))
        super().__init__(row(self.depth, self.heuristic, top, up), self._sentence, self._picture)
        self._still = tree_picture(build_tree(position, depth=0, heuristic=lambda _: 0), False)
        self._show()

    @property
    def sentence(self) -> str:
        """The sentence that says whether the estimates choose a best move."""
        return self._sentence.text

    def still(self) -> Picture:
        return self._still

    def _go(self, moves: tuple[Move, ...]) -> None:
        self._moves = moves
        self._show()

    def _show(self) -> None:
        """Search with the chosen heuristic and depth, unless that is cached, and draw the tree."""
        name, depth = key = self.heuristic.value, self.depth.value
        if key not in self._trees:
            self._sentence.say("Searching…")
            search = partial(build_tree, self._position, depth=depth, heuristic=self._named[name])
            try:
                self._trees[key] = (
                    search()
                    if name == GAME_ESTIMATE
                    else runners.run(search, seconds=limits.HEURISTIC_SECONDS)
                )
            except (runners.Stopped, ValueError, NotImplementedError) as error:
                where = f" at {error.frames[-1]}" if getattr(error, "frames", ()) else ""  # type: ignore[union-attr]
                self._sentence.say(f"{name} stopped at depth {depth}{where}. Reason: {error}")
                self._picture.clear()
                return
        self._draw(furthest(self._trees[key].root, self._moves))

    def _draw(self, node: Node) -> None:
        self._moves, root, line = moves_to(node), node.path[0], self._principal_line(node)
        digits = digits_for(root if root.size <= layout.MAX_WHOLE else line)
        estimates = _Estimates(node, digits)
        extras = Extras(
            badge_width=lambda n: estimates.badge(n).width, remark=self._true_values.remark
        )
        placed = layout.whole(root, ROOM, extras=extras) or layout.along(line, node, ROOM, extras)
        diagram = Diagram(placed, estimates, width=ROOM.width)
        scene = diagram.scene(with_legend=False)
        used = {{"best": "favoured", "estimate": "scaled"}.get(key, key) for key in diagram.used}
        legend.append(scene, used | {"true" for card in diagram.boxes if card.remark})
        beyond = self._true_values.best_play(line[-1]) if line[-1].size == 1 else []
        estimate = rounded_text(line[-1].value, digits)
        source = _describe_source(line[-1], estimate, beyond)
        truths = {n: truth for n in line if (truth := self._true_values.of(n)) is not None}
        strip = append_line(scene, source, line, beyond, estimate, truths)
        self._sentence.say(self._verdict(node, rounded_text(node.value, digits)))
        scene.alt = (
            f"Game tree of {count(root.size, 'node')} from {one_line(root.position)}. "
            f"{self.sentence} The line: {' → '.join(map(branch_name, line))}. {source} "
            f"{turning_point(truths)[1]}"
        ).rstrip()
        boxes = {card.node: box for card, box in diagram.boxes.items() if card.node}
        targets = [board_target(*pair) for pair in boxes.items()]
        targets += [board_target(*pair, "Follow the line") for pair in strip.items()]
        self._drawn = {t.key: moves_to(n) for t, n in zip(targets, [*boxes, *strip], strict=True)}
        self._still = Picture(scene)
        self._picture.show(scene, targets)

    def _principal_line(self, node: Node) -> list[Node]:
        """Return the path from the root through `node` to the node that gave its estimate.

        Among moves with equal estimates, take the truly worst at the root and the truly best below
        it. If the heuristic misleads, this path shows how.
        """
        line = [*node.path]
        while chosen := best_children(here := line[-1]):
            pick = max if (here.position.player == X) != (here.parent is None) else min
            known = {c: truth for c in chosen if (truth := self._true_values.of(c)) is not None}
            line.append(pick(known, key=known.__getitem__, default=chosen[0]))
        return line

    def _verdict(self, node: Node, estimate: str) -> str:
        """Return the sentence that compares the move chosen at `node` with the true values."""
        depth, chosen = self.depth.value, best_children(node)
        text = f"At depth {depth}, "
        if node.parent:
            text += f"after {'… → ' if node.depth > 4 else ''}{way_to(node)}, "
        if not node.position.legal_moves():
            return "The game is over, so there is nothing to estimate."
        if not node.children:
            return (
                f"{text}the search stops. It looks no further, and estimates the value as "
                f"{estimate}."
            )
        if node.position.player == CHANCE:
            average = f"{text}the outcomes average {estimate}."
            return (
                f"Chance moves {'here' if node.parent else 'first'}, so nobody chooses. {average}"
            )
        text += f"{side(node.position)} would play {_names(chosen)}."
        known = {c: truth for c in node.children if (truth := self._true_values.of(c)) is not None}
        if not known:
            return (
                f"{text} No true value is known for these moves, which is why a search needs an "
                "evaluation function."
            )
        truth = best_for(node.position.player, known.values())
        best = [child for child in known if same_value(known[child], truth)]
        if wrong := [child for child in chosen if child in known and child not in best]:
            return (
                f"{text} The estimate misleads: {branch_name(wrong[0])} has the true value "
                f"{game_value(node.position, known[wrong[0]])}, but another move has "
                f"{game_value(node.position, truth)}."
            )
        if unknown := [child for child in node.children if child not in known]:
            if self._true_values.is_win(node.position, truth):
                if not (unsure := [child for child in chosen if child in unknown]):
                    return f"{text} That is a proved win."
                verb = "misses" if unsure == chosen else "may miss"
                return (
                    f"{text} The estimate {verb} a proved win: {_names(best)}. "
                    f"Nothing is proved for {_names(unsure)}."
                )
            solved = f"{len(known)} of the {len(node.children)} moves"
            return f"{text} The true value is proved for {solved}, but not for {_names(unknown)}."
        if missed := [child for child in best if child not in chosen]:
            return (
                f"{text} That is right, but it underrates {_names(missed)}, whose true value is "
                "just as good."
            )
        return f"{text} The true values agree."


def _describe_source(last: Node, estimate: str, beyond: list[Node]) -> str:
    """Return the caption that says where an estimate comes from."""
    text = f"Where the estimate {estimate} comes from"
    if last.children:
        return f"{text}: the average of {count(len(last.children), 'outcome')}."
    if not last.position.legal_moves():
        return f"{text}: a finished game."
    return text + (", and perfect play from the horizon on." if beyond else ": the horizon.")


def _names(nodes: list[Node]) -> str:
    return some_of([*map(branch_name, nodes)])


class _Estimates(TreeState):
    """A tree drawn with estimates only. Even a finished game is scored by the heuristic."""

    def __init__(self, lit: Node, digits: int) -> None:
        super().__init__()
        self.active, self._digits = lit if lit.parent else None, digits

    def badge(self, node: Node) -> Badge:
        return Badge(rounded_text(node.value, self._digits), "estimate")


class _TrueValues:
    """The minimax values: all of them in a small game, and those that are proved in a big one."""

    def __init__(self, position: Position) -> None:
        self._root: Node | None = None
        self._values: dict[Position, float] = {}
        self._has_chance = False
        if is_small(position):
            self._root = build_tree(position).root
        else:
            self._values, self._has_chance = proved_values(position)

    def is_win(self, position: Position, value: float) -> bool:
        """Return whether a move with this true value is a certain win for the player to move."""
        return not self._has_chance and sign(position.player) * value > 0

    def of(self, node: Node) -> float | None:
        """Return the true value of `node`, or None if it is not known."""
        if self._root is None:
            position = node.position
            return self._values.get(position) if position.legal_moves() else position.score()
        return follow(self._root, moves_to(node)).value

    def remark(self, node: Node) -> str:
        """Return the label that shows the true value under a board, or ""."""
        is_drawn = node.position.look().is_textbook and not node.position.legal_moves()
        return (
            ""
            if is_drawn or (value := self.of(node)) is None
            else f"true {game_value(node.position, value)}"
        )

    def best_play(self, node: Node) -> list[Node]:
        """Return the best play after `node`, until the game ends or chance moves. [] if unknown."""
        line = [follow(self._root, moves_to(node))] if self._root else []
        while line and (chosen := best_children(here := line[-1])):
            is_winning = (here.value or 0) * sign(here.position.player) > 0
            # The winner prefers a short game, and the loser prefers a long one.
            line.append((min if is_winning else max)(chosen, key=lambda child: child.size))
        return line[1:]
