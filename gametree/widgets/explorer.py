"""`explore`: a tree whose branches open by a click, and whose leaves can be changed."""

from collections.abc import Sequence
from math import isfinite
from typing import Any

import ipywidgets

from gametree.algorithms import alpha_beta
from gametree.board import Heuristic
from gametree.draw import tree_picture
from gametree.draw.descriptions import state
from gametree.draw.layout import Room
from gametree.draw.picture import Picture
from gametree.draw.scene import Rect
from gametree.games import TextbookTree
from gametree.games.lettering import beyond_minimax
from gametree.node import Node, same_value
from gametree.position import CHANCE, Move, Position
from gametree.tracing import trace
from gametree.tree import GameTree, best_children, build_tree, follow, furthest, moves_to
from gametree.widgets.answers import read_answer
from gametree.widgets.base import (
    MoveButtons,
    SceneView,
    Sentence,
    Widget,
    button,
    on_change,
    some_of,
)
from gametree.widgets.front import Target, board_target
from gametree.wording import branch_name, count, game_value, move_name, number, way_to

ROOM = Room(height=470, tallest=470)


def explore(
    position: Position,
    *,
    depth: int | None = None,
    heuristic: Heuristic | None = None,
    cut_offs: bool = False,
    prune_ties: bool = True,
) -> "Explorer":
    """Show a game tree that you walk down and up by clicking its boards.

    In a `TextbookTree` you can also click a leaf and change its value.

    Args:
        position: The position at the root.
        depth: How many moves deep the tree goes. A big game needs a depth.
        heuristic: A function that scores a board at the depth limit. The default is the game's
            own `estimate()`.
        cut_offs: If true, show what alpha-beta prunes. This needs a `TextbookTree`.
        prune_ties: If true, alpha-beta cuts off at α ≥ β. If false, it cuts off only at α > β.

    Returns:
        An `Explorer` widget.

    Raises:
        TreeTooLarge: If the tree is too big to build. Give a smaller `depth`.
        ValueError: If `cut_offs` is true for a game, or for a tree with chance or payoff tuples.

    Example:
        >>> import gametree as gt
        >>> explorer = gt.explore(gt.games.TextbookTree("[[3, 12], [2, 4]]"))
        >>> explorer.down(1)
        >>> explorer.node.value
        2
    """
    limit = {"depth": depth, "heuristic": heuristic}
    tree = build_tree(position, depth=depth, heuristic=heuristic)
    if cut_offs and not _can_prune(position):
        raise ValueError(
            "cut_offs is for a TextbookTree with no chance or payoff tuples. "
            "For a game, use gt.trace(position, gt.alpha_beta)."
        )
    return Explorer(tree, limit, cut_offs, prune_ties)


def _can_prune(position: Position) -> bool:
    return isinstance(position, TextbookTree) and not beyond_minimax(position.spec)


class Explorer(Widget):
    """The widget that `explore` returns.

    Attributes:
        tree: The tree that is shown. It is replaced when a leaf is changed.
    """

    def __init__(
        self, tree: GameTree, limit: dict[str, Any], cut_offs: bool, prune_ties: bool
    ) -> None:
        """`limit` holds the `depth` and `heuristic` that `tree` was built with."""
        self.tree, self._node, self._limit = tree, tree.root, limit
        self._is_editable = isinstance(tree.root.position, TextbookTree)
        self._prune_ties, self._explanation = prune_ties, ""
        self._line: Sequence[Move] = ()
        self._searched: GameTree | None = None
        self._drawn: dict[str, Node] = {}  # by the key of its target
        self._picture = SceneView(lambda key: self._go(self._drawn[key]), self._change_leaf)
        self._sentence = Sentence()
        self._values, self._pruning = (
            ipywidgets.Checkbox(is_on, description=name, indent=False, layout={"width": width})
            for name, is_on, width in (("Values", True, "90px"), ("Alpha-beta", cut_offs, "120px"))
        )
        for box in (self._values, self._pruning):
            on_change(box, lambda: self._go(self._node))
        fixed = [button("Top", lambda: self._go(self.tree.root)), button("Up", self.up)]
        fixed += [self._values]
        if _can_prune(tree.root.position):
            fixed.append(self._pruning)
        self._controls = MoveButtons(self._choose, fixed)
        super().__init__(self._controls, self._sentence, self._picture)
        self._go(tree.root)

    @property
    def node(self) -> Node:
        """The current node."""
        return self._node

    def down(self, *moves: Move) -> None:
        """Go down from the current node.

        Args:
            *moves: The moves to follow, in order.

        Raises:
            IllegalMove: If a move is not legal.
        """
        self._go(follow(self._node, moves))

    def up(self) -> None:
        """Go to the parent of the current node. At the root, stay there."""
        self._go(self._node.parent or self._node)

    def still(self) -> Picture:
        shown = self._search() if self._is_visited() else None
        focus, line = moves_to(self._node), self._shown_line()
        return tree_picture(shown or self.tree, self._values.value, focus, room=ROOM, line=line)

    def show_line(self, line: Sequence[Move], words: str) -> None:
        """Mark a line of play from the root, and describe it there with `words`."""
        self._line, self._explanation = line, words
        self._go(self._node)

    def _shown_line(self) -> Sequence[Move]:
        """Return the marked line. It would give hidden values away, and alpha-beta may prune it."""
        return self._line if self._values.value and not self._pruning.value else ()

    def _search(self) -> GameTree | None:
        """Return the tree that alpha-beta visits, or None if the pruning is not shown."""
        if not (self._pruning.value and self._values.value):
            return None
        self._searched = self._searched or trace(
            self.tree.root.position, alpha_beta, prune_ties=self._prune_ties, **self._limit
        )
        return self._searched

    def _is_visited(self) -> bool:
        """Return whether the pruning is shown and alpha-beta visits the current node."""
        searched, node = self._search(), self._node
        return searched is not None and furthest(searched.root, moves_to(node)).depth == node.depth

    def _change_leaf(self, key: str) -> None:
        """Rebuild the tree with the value that was typed into the leaf's text box."""
        leaf, before = self._drawn[key], self.tree.value
        try:
            position = _with_leaf_changed(leaf, self._picture.texts[key])
            tree = build_tree(position, **self._limit)
        except ValueError as error:
            self._go(self._node, refill=True)
            self._sentence.say(f"{error} The leaf stays {number(leaf.position.score())}.")
            return
        if position != self.tree.root.position:
            self.tree, self._searched, self._line = tree, None, ()
            self._go(follow(tree.root, moves_to(self._node)))
            if self._values.value:
                now = (
                    "is still"
                    if same_value(tree.value, before)
                    else f"goes from {number(before)} to"
                )
                self._sentence.say(f"The value at the root {now} {number(tree.value)}.")

    def _choose(self, place: int) -> None:
        for child in self._node.children[place : place + 1]:  # a quick click may come too late
            self._go(child)

    def _go(self, node: Node, refill: bool = False) -> None:
        """Make `node` the current node, and update the buttons, the picture and the sentence."""
        self._node = node
        self._controls.offer([*map(branch_name, node.children)], "Go down")
        picture, targets, self._drawn = self.still(), [], {}
        assert picture.diagram is not None
        for card, moves in picture.diagram.paths().items():
            there = furthest(self.tree.root, moves)
            if there.depth == len(moves):  # a pruned branch is drawn past a depth limit
                is_leaf = self._is_editable and not card.mover
                make = _leaf_target if is_leaf else board_target
                targets.append(make(there, picture.diagram.boxes[card]))
                self._drawn[targets[-1].key] = there
        self._picture.show(picture.scene, targets, refill=refill)
        more = " Click a leaf to change it." if any(t.text is not None for t in targets) else ""
        if self._search() and not self._is_visited():
            more = " Alpha-beta never reaches this node, so the picture shows minimax."
        is_explained = node.parent is None and self._shown_line()
        self._sentence.say((self._explanation if is_explained else self._describe(node)) + more)

    def _describe(self, node: Node) -> str:
        """Describe `node`. If the pruning is shown, say only what alpha-beta learns about it."""
        words, moves = state(node.position), len(node.children)
        text = f"{words[0].upper()}{words[1:]}, with {count(node.size - 1, 'node')} below."
        if not self._values.value or node.value is None:
            return text
        if (searched := self._search()) and self._is_visited():
            node = furthest(searched.root, moves_to(node))
        kind = "estimate" if node.estimated else "value"
        if node.bound != "=":
            bound = f"at {'most' if node.bound == '<=' else 'least'} {number(node.value)}"
            skipped = some_of([move_name(node.position, move) for move in node.pruned], joint="and")
            skipped = skipped and f" Never searched: {skipped}."
            return f"{text} Alpha-beta learns only that the {kind} is {bound}.{skipped}"
        text += f" The {kind} is {game_value(node.position, node.value)}."
        if node.position.player == CHANCE and node.children:
            return f"{text} That is the average of the outcomes, weighted by their probabilities."
        best = [*map(branch_name, best_children(node))]
        if len(best) == moves > 1:
            return f"{text} All moves are equally good."
        return f"{text} Best: {some_of(best, 8)}." if best else text


def _leaf_target(leaf: Node, box: Rect) -> Target:
    """Return the text box in which a leaf's value can be changed."""
    text = number(leaf.position.score(), plain=True)
    return Target.over(box, f"leaf {leaf.index}", f"Leaf {way_to(leaf)}", text=text, kind="quiet")


def _with_leaf_changed(leaf: Node, text: str) -> TextbookTree:
    """Return a copy of the whole tree in which `leaf` has the number or payoffs in `text`."""
    path: list[Any] = [*leaf.path]
    turn = path[-1].position.spec
    amount = len(turn.value) if isinstance(turn.value, tuple) else 0
    answer = read_answer(text, amount or 1)
    if answer is None or answer.sign not in ("", "="):
        needs = f"{amount} numbers, with commas between" if amount else "a number, like 7 or -1/2"
        raise ValueError(f"A leaf needs {needs}.")
    if not all(map(isfinite, answer.numbers)) and CHANCE in [n.position.player for n in path[:-1]]:
        raise ValueError("A chance node cannot average an infinite leaf.")
    # The box may show a rounded value.
    if text.replace("~", "") != number(turn.value, plain=True).replace("~", ""):
        turn = turn._replace(value=answer.numbers if amount else answer.numbers[0])
    for parent, child in zip(path[-2::-1], path[::-1], strict=False):
        below = [*parent.position.spec.children]
        below[child.move] = turn
        turn = parent.position.spec._replace(children=tuple(below))
    return TextbookTree.from_spec(turn)
