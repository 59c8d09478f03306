"""The Why? view: each move's value, and the line of play that proves one of them."""

from collections.abc import Callable, Sequence
from itertools import accumulate

import ipywidgets

from gametree.draw import boards
from gametree.draw.badges import Badge, badge_shapes
from gametree.draw.cards import look_of
from gametree.draw.picture import Picture
from gametree.draw.scene import Line, Placed, Rect, Scene, Text, shorten
from gametree.engine.analysis import Unsearched
from gametree.position import CHANCE, Move, Position, sign
from gametree.widgets.analysis import Analyst, Values, best_first, has_chance, has_result
from gametree.widgets.base import SceneView, Sentence, button, row, set_shown, some_of
from gametree.widgets.explorer import Explorer, explore
from gametree.widgets.front import Target
from gametree.widgets.jobs import Stopper
from gametree.widgets.play.board import look_after
from gametree.widgets.play.record import describe_state
from gametree.widgets.play.review import badges, value_in_words
from gametree.wording import move_name, side

WIDTH, GAP = 938, 16
BOARD_WIDTH, BOARD_HEIGHT = 118, 104  # unless a board cannot be read at that size
LARGEST_BOARD, LEGIBLE = 210, 0.8  # LEGIBLE is a fraction of a sprite's smallest scale
NAMED_MOVES = 12  # the most moves of a line that the sentence names


def explain(
    position: Position, played: Move, verdict: str, analyst: Analyst, run: Callable[..., object]
) -> "Explorer | ProofView":
    """Return the view that explains `played`: the whole tree if it is small, or else one line."""
    if not analyst.is_small(position):
        return ProofView(position, played, verdict, analyst, run)
    explorer = explore(position)
    if position.legal_moves():
        analyst.values(position, Stopper(), is_small=True)
        line = analyst.line(position, move_to_explain(position, analyst, played))
        explorer.show_line(line, line_in_words(position, analyst, line, verdict))
    return explorer


def move_to_explain(position: Position, analyst: Analyst, played: Move) -> Move:
    """Return `played` if it is a move here. Otherwise prefer a proved win or loss to the rest."""
    values = analyst.known(position)
    order = best_first(position, values)
    return played if played in values else next((m for m in order if values[m].winner), order[0])


def line_in_words(
    position: Position, analyst: Analyst, line: Sequence[Move], verdict: str = ""
) -> str:
    """Describe the value of the first move of `line`, and the best play that proves it.

    It begins with `verdict`, or else with whose turn it is and the best moves.
    """
    values = analyst.known(position)
    worth = values[line[0]]
    text = verdict or f"{describe_state(position)} {_best_in_words(position, values)}"
    text += f" With {move_name(position, line[0])}: {value_in_words(position, worth)}"
    if not has_result(worth):
        return f"{text}{'' if worth.proved else ', and nothing is proved'}."
    steps = _positions(position, line)
    names = [f"{side(at)} {move_name(at, move)}" for at, move in zip(steps, line, strict=False)]
    # The first move may be a blunder. No move is split over two lines of text.
    names = [name.replace(" ", "\N{NO-BREAK SPACE}") for name in names[1:]]
    if len(names) > NAMED_MOVES:
        names[NAMED_MOVES - 2 : -1] = ["…"]
    text += f". Best play after it: {' → '.join(names)}." if names else "."
    if steps[-1].legal_moves():
        text += " There was no time to follow it to the end."
    return text


def _best_in_words(position: Position, values: Values) -> str:
    """Return the sentence that names the best moves."""
    if position.player == CHANCE:
        return "Nobody chooses."
    top = values[best_first(position, values)[0]]
    if isinstance(top, Unsearched):
        return "There was no time to compare the moves."
    has_winners = not (has_chance(values) or position.look().is_textbook)
    if has_winners and top.winner == -sign(position.player):
        return "Every move loses."
    best = [
        move_name(position, move)
        for move, worth in values.items()
        if worth.value == top.value and (worth.winner == top.winner or not has_winners)
    ]
    is_sure = (has_winners and top.winner) or all(worth.proved for worth in values.values())
    return f"Best{'' if is_sure else ' by estimate'}: {some_of(best)}."


def _positions(position: Position, line: Sequence[Move]) -> list[Position]:
    return list(accumulate(line, lambda here, move: here.after(move), initial=position))


class ProofView(ipywidgets.VBox):  # type: ignore[misc]
    """A position's moves and one line of best play. Clicks choose a move or go down the line."""

    def __init__(
        self, position: Position, played: Move, verdict: str, analyst: Analyst,
        run: Callable[..., object],
    ) -> None:  # fmt: skip
        """`run(function, *arguments)` must call the function and show that the widget is busy."""
        self._judged, self._verdict = (position, played), verdict
        self._analyst, self._path = analyst, [(position, played)]
        sprite = boards.paint(look_of(position))
        scale = max(
            min(BOARD_WIDTH / sprite.width, BOARD_HEIGHT / sprite.height),
            min(LEGIBLE * sprite.smallest, LARGEST_BOARD / max(sprite.width, sprite.height)),
        )
        self._width, self._height = max(BOARD_WIDTH, sprite.width * scale), sprite.height * scale
        self._places = int(WIDTH / (self._width + GAP) + 0.01)  # boards in a row
        self._sentence, self._picture = Sentence(), SceneView(lambda key: run(self._click, key))
        self._up = button("Up", lambda: run(self._go_up))
        self._down = button("", lambda: run(self._go_down, 1)).add_class("gt-once")
        self._more = button("More moves", lambda: run(self._turn_page))
        hint = ipywidgets.Label("Click a move to see its line, or a board in the line to go there.")
        super().__init__(
            [row(self._up, self._down, self._more, hint), self._sentence, self._picture]
        )
        self._choose(played)

    def still(self) -> Picture:
        return Picture(self._scene)

    def _click(self, key: str) -> None:
        kind, place = key.split()
        if self._picture.is_stale:
            return
        if kind == "move":
            self._choose(self._order[int(place)])
        else:
            self._go_down(int(place))

    def _go_down(self, moves: int) -> None:
        if (position := self._steps[moves]).legal_moves():
            self._path.append((position, None))
            self._choose(self._line[moves] if moves < len(self._line) else None)

    def _go_up(self) -> None:
        del self._path[max(1, len(self._path) - 1) :]
        self._choose(self._path[-1][1])

    def _turn_page(self) -> None:
        place = self._page()[-1] + 1
        self._choose(self._order[place if place < len(self._order) else 0])

    def _page(self) -> list[int]:
        """Return the ranks of the moves to draw: the best move, and the chosen move's page."""
        size, chosen = self._places - 1, self._order.index(self._line[0])
        first = 1 + max(0, chosen - 1) // size * size
        return [0, *range(first, min(first + size, len(self._order)))]

    def _choose(self, move: Move) -> None:
        """Analyse the current position, and show the line that begins with `move`."""
        position, analyst = self._path[-1][0], self._analyst
        analyst.values(position, Stopper())
        move = move_to_explain(position, analyst, move)
        self._path[-1] = position, move
        self._line = analyst.line(position, move)
        self._steps = _positions(position, self._line)
        self._values = analyst.known(position)
        self._order = best_first(position, self._values)
        verdict = self._verdict if self._path == [self._judged] else ""
        self._sentence.say(line_in_words(position, analyst, self._line, verdict))
        self._up.disabled = len(self._path) == 1
        self._down.disabled = not self._steps[1].legal_moves()
        self._down.description = self._down.tooltip = f"Go down {move_name(position, move)}"
        set_shown(self._more, len(self._order) > self._places)
        self._draw(position)

    def _draw(self, position: Position) -> None:
        """Draw the position, a row of its moves, and below them the chosen move's line."""
        line, steps, chosen = self._line, self._steps, self._order.index(self._line[0])
        page, marks = self._page(), badges(position, self._values)
        sprite = boards.paint(look_of(position))
        height, width, pitch = self._height, WIDTH, self._width + GAP
        self._scene = scene = Scene(width, 2 * height + 76, alt=f"Game tree. {self._sentence.text}")
        self._targets: list[Target] = []
        scene.items.append(Placed(sprite, *self._fit(sprite.width, sprite.height, width / 2, 2)))
        across = {p: width / 2 + (at - (len(page) - 1) / 2) * pitch for at, p in enumerate(page)}
        for place, x in across.items():
            move = self._order[place]
            ink, weight = ("active", 3) if place == chosen else ("faint", 1.5)
            scene.items.append(Line(((width / 2, height + 3), (x, height + 28)), ink, weight))
            name = move_name(position, move)
            self._card(position, move, x, height + 30, name, marks[move], place == chosen)
            words = f"{name}: {value_in_words(position, self._values[move])}"
            self._target(f"move {place}", words, x, height + 30, pressed=place == chosen)
        if len(line) > 1:
            top, scene.height = scene.height + 18, scene.height + height + 42
            start = across[chosen]
            bend = ((start, top - 18), (start, top - 10), (pitch / 2, top - 10), (pitch / 2, top))
            scene.items.append(Line(bend, "active", 3))
            shown = [*range(1, len(line))]
            shown[self._places - 1 : -1] = []
            for place, at in enumerate(shown):
                x, before = (place + 0.5) * pitch, steps[at]
                name = f"{at + 1}. {side(before)}: {move_name(before, line[at])}"
                self._card(before, line[at], x, top, name, None, False)
                if place:
                    link = "›" if at == shown[place - 1] + 1 else "…"
                    scene.items.append(
                        Text(x - pitch / 2, top + 20 + height / 2, link, 17, "active")
                    )
                if steps[at + 1].legal_moves():
                    self._target(f"line {at + 1}", f"Go to {name}", x, top)
        self._picture.show(scene, self._targets)

    def _fit(self, width: float, height: float, x: float, top: float) -> tuple[float, float, float]:
        """Return the x, y and scale that fit a sprite into a card centred on `x`."""
        scale = min(self._width / width, self._height / height)
        return x - width * scale / 2, top, scale

    def _card(
        self, before: Position, move: Move, x: float, top: float, name: str, badge: Badge | None,
        is_lit: bool,
    ) -> None:  # fmt: skip
        """Draw the board after `move`, with its name and its badge."""
        items, sprite = self._scene.items, boards.paint(look_after(before, move))
        if is_lit:
            box = Rect(x - self._width / 2 - 5, top - 1, self._width + 10, self._height + 46)
            items.append(box._replace(fill="glow", stroke="active", thickness=2, radius=6))
        items.append(Text(x, top + 10, shorten(name, 14, self._width + 30), 14))
        items.append(Placed(sprite, *self._fit(sprite.width, sprite.height, x, top + 20)))
        if badge:
            items += badge_shapes(badge, x, top + self._height + 32)

    def _target(
        self, key: str, name: str, x: float, top: float, pressed: bool | None = None
    ) -> None:
        box = Rect(
            x - self._width / 2, top, self._width, self._height + (22 if pressed is None else 44)
        )
        self._targets.append(Target.over(box, key, name, pressed=pressed))
