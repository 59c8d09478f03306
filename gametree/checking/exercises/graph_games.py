"""Small made-up games, for the faults that tic-tac-toe forgives.

Each is a graph whose boards have letters for names. Some have many transpositions and many values,
some let the same board arise for either player, and some are wide at the end.
"""

from collections.abc import Iterator
from functools import cache
from random import Random
from typing import Any

from gametree.checking.exercises.cases import Batch, Case
from gametree.games.base import Game
from gametree.look import Look
from gametree.position import O, X, illegal_move, other

# By number, the root first: a board's children, or the score of a finished game.
Graph = tuple[tuple[int, ...] | int, ...]

# Under 1 random graph in 100 shows the rarer ways to misuse a bound. These seeds give small graphs
# that do. They were chosen to catch a list of such faults, in fail-soft and fail-hard searches.
THREE_VALUES = (31387, 3838, 23562, 16565, 50131, 33523, 44086, 12454, 42849, 13125, 14166, 6711)
MANY_VALUES = (953, 26342, 48831, 16565, 53919, 11535, 38076, 56387, 2052, 44574, 6722, 31360)
WIDTH = 12
_NAMES = "ABCDEFGHIJKLMNPQRSTUVWYZ"  # without X and O


class GraphGame(Game):
    """A position of a graph game.

    With a `path`, the graph is unfolded into a tree, so that no board comes up twice.
    """

    __slots__ = ("graph", "node", "path")
    connect = 1  # so that `board.grid` works, which students may use as a key

    def __init__(self, graph: Graph, player: str, node: int = 0, path: str | None = None) -> None:
        self.graph, self._player, self.node, self.path = graph, player, node, path
        self._key = (node, player, path, graph)

    @property
    def name(self) -> str:
        return _NAMES[self.node] + (self.path or "")

    @property
    def grid(self) -> tuple[str, ...]:
        return (self.name,)

    def legal_moves(self) -> tuple[int, ...]:
        below = self.graph[self.node]
        return () if isinstance(below, int) else tuple(range(len(below)))

    def after(self, move: int) -> "GraphGame":
        below = self.graph[self.node]
        if isinstance(below, int) or move not in range(len(below)):
            raise illegal_move(self, move)
        path = None if self.path is None else f"{self.path}{move}"
        return GraphGame(self.graph, other(self._player), below[move], path)

    def score(self) -> Any:
        if self.legal_moves():
            raise ValueError("This game has no score yet. First check whether it is over.")
        return self.graph[self.node]

    def estimate(self) -> Any:
        return 0 if self.legal_moves() else self.score()

    def look(self, last_move: int | None = None) -> Look:
        rows = (self._player,) if self.legal_moves() else ()
        return Look("triangle", rows, name=self.name, sides=(X, O))

    @property
    def account(self) -> str:
        moves, scores = [], []
        for name, below in zip(_NAMES, self.graph, strict=False):
            if isinstance(below, int):
                scores.append(f"{name} = {below}")
            else:
                moves.append(f"{name} → {' '.join(_NAMES[child] for child in below)}")
        return (
            f"In this game each letter is a board, and an arrow shows the boards that its moves "
            f"lead to: {'; '.join(moves)}. "
            f"The finished games score {', '.join(scores)}."
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return GraphGame, (self.graph, self._player, self.node, self.path)

    def __str__(self) -> str:
        return f"{self.name} ({self._player} to move)"

    def __repr__(self) -> str:
        return f"<{self}>"


def layered(seed: int, top: int) -> Graph:
    """Return a random graph of a few narrow levels, with scores from -`top` to `top`."""
    chance = Random(seed)
    depth, width = chance.choice((4, 5, 5)), chance.choice((2, 3, 4))
    below: list[Any] = [chance.randint(-top, top) for _ in range(width + 1)]
    level = range(len(below))
    for size in (*[width] * (depth - 1), 1):
        amounts = [min(len(level), chance.choice((1, 2, 2, 3))) for _ in range(size)]
        below += [tuple(chance.sample(level, amount)) for amount in amounts]
        level = range(len(below) - size, len(below))
    order = [len(below) - 1]  # the boards that can be reached, level by level
    for node in order:
        children = () if isinstance(below[node], int) else below[node]
        order += [child for child in children if child not in order]
    return tuple(
        below[node] if isinstance(below[node], int) else tuple(map(order.index, below[node]))
        for node in order
    )


def _both_ways(graph: Graph) -> Iterator[GraphGame]:
    """Yield the game for each player, with its moves in order and in reverse order."""
    for player, side in ((X, 1), (O, -1)):
        for way in (1, -1):
            turned = (part * side if isinstance(part, int) else part[::way] for part in graph)
            yield GraphGame(tuple(turned), player)


def _batch(graphs: list[Graph], controls: list[Graph]) -> Batch:
    games = [game for graph in graphs for game in _both_ways(graph)]
    unfolded = [GraphGame(g.graph, g.player, path="") for c in controls for g in _both_ways(c)]
    cases, control = ([Case(game, game) for game in some] for some in (games, unfolded))
    return Batch(cases, fresh=True, required=True, control=control)


@cache
def graph_batches(has_bounds: bool) -> list[Batch]:
    """Return the batches of made-up games. `has_bounds` adds those that test a table's bounds."""
    losses = tuple(range(2, WIDTH + 1))
    wide: list[Graph] = [((*losses, 1), 1, *[-1] * len(losses))]
    wide.append(((1, 2), 0, (*range(4, WIDTH + 3), 3), -1, *[1] * (WIDTH - 1)))
    # C comes up after one move and after two. Whoever is to move there wins.
    either: list[Graph] = [((2, 1), (2,), (3, 4), 1, -1)]
    plain = [*either, *(layered(seed, 1) for seed in range(8))]
    batches = [_batch([*wide, *either], plain)]
    for seeds, top in ((THREE_VALUES, 1), (MANY_VALUES, 9)) if has_bounds else ():
        graphs = [layered(seed, top) for seed in seeds]
        batches.append(_batch(graphs, graphs))
    return batches
