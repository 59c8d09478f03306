"""Seeded trees and their worked answers, for the practice widget and the quizzes.

A seed must deal the same tree in every release, and `random` does not promise that. So the dice
are SHA-256 of a counter, and may not change.
"""

import json
from collections.abc import Callable, Iterable, Sequence
from hashlib import sha256
from itertools import count
from math import inf
from string import ascii_lowercase
from typing import Any

from gametree.backup import SEATS, chances_of, cuts_off
from gametree.games import TextbookTree
from gametree.node import Node
from gametree.position import CHANCE, X, other, sign
from gametree.tree import best_children, build_tree
from gametree.wording import game_value, listed, number, probability, side

Dice = Callable[[int], int]  # dice(n) returns a whole number from 0 to n - 1


def seeded_dice(*key: object) -> Dice:
    """Return a random number function whose results depend only on `key`."""
    throws = count()

    def throw(sides: int) -> int:
        return int.from_bytes(sha256(json.dumps([*key, next(throws)]).encode()).digest()) % sides

    return throw


def lettered_tree(groups: Sequence[Sequence[int]], player: str = X) -> TextbookTree:
    """Return a tree with root A, children B to D, and grandchildren E to J.

    Each of the six `groups` holds the leaves of one grandchild. Leaves are named a, b, c and so on.
    """
    letters = iter(ascii_lowercase)
    lower = [
        f"{name}[{', '.join(f'{next(letters)}={value}' for value in group)}]"
        for name, group in zip("EFGHIJ", groups, strict=True)
    ]
    upper = [f"{name}[{lower[2 * i]}, {lower[2 * i + 1]}]" for i, name in enumerate("BCD")]
    return TextbookTree(f"A[{', '.join(upper)}]", player=player)


def name_of(node: Node) -> str:
    """Return the name that the picture shows for `node`."""
    return node.position.look().name


def value_of(node: Node) -> Any:
    """Return the value of a node that is known to have one."""
    assert node.value is not None
    return node.value


def finishing_order(node: Node) -> tuple[int, int]:
    """Return a sort key for postorder, in which a search finishes children before their parent."""
    return node.index + node.size, -node.depth


def leaf_names(tree: Iterable[Node]) -> list[str]:
    """Return the names of the leaves in `tree`. A traced tree has only the evaluated leaves."""
    return [name_of(node) for node in tree if node.size == 1]


def tie_rule(prune_ties: bool) -> str:
    """Return the condition for a cut-off, as a formula."""
    return "α ≥ β" if prune_ties else "α > β"


def backed_up(node: Node) -> str:
    """Return the calculation of a node's value as text, such as "min(3, 12, 8) = 3"."""
    player = node.position.player
    result, *values = (game_value(node.position, value_of(n)) for n in (node, *node.children))
    if player == CHANCE:
        weights = [probability(chances_of(node.position)[child.move]) for child in node.children]
        factors = [f"({value})" if value[0] in "−≈" else value for value in values]
        terms = " + ".join(f"{p} × {value}" for p, value in zip(weights, factors, strict=True))
        return f"{terms} {result.replace('≈', '≈ ') if result[0] == '≈' else f'= {result}'}"
    if player in SEATS:
        payoffs = [number(value_of(child)[SEATS[player]]) for child in node.children]
        tie = " first" if payoffs.count(number(value_of(node)[SEATS[player]])) > 1 else ""
        return (
            f"{result}, from {name_of(best_children(node)[0])}: the{tie} best for {player} of "
            f"{listed(payoffs)}"
        )
    return f"{'max' if player == X else 'min'}({', '.join(values)}) = {result}"


def rival_of(node: Node) -> Node | None:
    """Return the node whose value is the bound that can cause a cut-off at `node`, or None.

    It is the best alternative that the opponent has already found higher in the tree.
    """
    return best_so_far(node, other(node.position.player))


def best_so_far(node: Node, player: str) -> Node | None:
    """Return the best alternative that `player` has found before the search reaches `node`.

    Its value is α for X, and β for O. Return None if the player has found none yet.
    """
    earlier = [
        child
        for above, onward in zip(node.path, node.path[1:], strict=False)
        if above.position.player == player
        for child in above.children
        if child.index < onward.index
    ]
    return (max if player == X else min)(earlier, key=value_of, default=None)


def is_deep_cut_off(node: Node, prune_ties: bool) -> bool:
    """Return whether the cut-off at `node` needs a bound from above its parent."""
    parent, gain = node.parent, sign(node.position.player)
    ours = gain * value_of(node)
    if parent is None or (prune_ties and ours == inf):
        return False
    if parent.position.player == node.position.player:
        return True
    # A sibling may have returned only a bound, so its true value is worked out.
    theirs = [build_tree(c.position).root for c in parent.children if c.index < node.index]
    return not cuts_off(ours, min((gain * value_of(c) for c in theirs), default=inf), prune_ties)


def explain_cut_off(node: Node, prune_ties: bool) -> str:
    """Return two sentences that say why alpha-beta cuts off at `node`, and what it skips."""
    maximizing, rival = node.position.player == X, rival_of(node)
    ours = number(value_of(node))
    theirs = number(value_of(rival)) if rival else ours  # with no rival, both are infinite
    alpha, beta = (ours, theirs) if maximizing else (theirs, ours)
    reason = (
        f"{side(node.position, opponent=True)} already has {theirs} from {name_of(rival)}"
        if rival
        else "nothing can beat that"
    )
    lost = listed([node.position.after(move).look().name for move in node.pruned])
    return (
        f"{name_of(node)} is worth at {'least' if maximizing else 'most'} {ours}, and {reason}. "
        f"Now α = {alpha} {'≥' if prune_ties else '>'} β = {beta}, so skip {lost}."
    )
