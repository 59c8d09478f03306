"""`step_through`: a search, one line or one node at a time."""

from collections.abc import Callable, Iterable
from os import PathLike
from typing import Any

import anywidget
import traitlets

from gametree.board import Heuristic
from gametree.draw import tree_picture
from gametree.draw.picture import Picture
from gametree.draw.style import style_of
from gametree.errors import require_whole_number
from gametree.position import Position
from gametree.tree import GameTree
from gametree.widgets import front
from gametree.widgets.answers import is_right_answer
from gametree.widgets.base import Widget
from gametree.widgets.jobs import has_loop
from gametree.widgets.stepper import export
from gametree.widgets.stepper.frames import VERDICTS, Frames, browser_settings, browser_view
from gametree.widgets.stepper.replay import frames_of


def step_through(
    position: Position,
    function: Callable[..., Any] | None = None,
    *,
    depth: int | None = None,
    heuristic: Heuristic | None = None,
    predict: bool = False,
    title: str = "",
    pace: str | None = None,
    call: Callable[..., Any] | None = None,
    **options: Any,
) -> "Stepper":
    """Show a search step by step in a notebook, with its tree beside its code.

    Args:
        position: The position to search from.
        function: The search, such as `gt.alpha_beta`, `gt.mcts` or your own function. The default
            is `gt.minimax`, or `gt.expectimax` for a game with chance.
        depth: How many moves to look ahead. The default is to search to the end of the game.
        heuristic: A function that scores a board at the depth limit. The default is the game's
            own `estimate()`.
        predict: If true, stop before each value is backed up, and ask for that value.
        title: A heading for the widget and for the files that it saves.
        pace: How far one step goes: "line" (the default) or "node". For `gt.mcts` it is "phase"
            (the default), "simulation" or "10 simulations".
        call: For a function with another signature, a function `call(function, board)` that makes
            the call. For a position of `from_rules`, a function that takes no player is called on
            the state.
        **options: Keyword arguments for `function`, such as `prune_ties=False`.

    Returns:
        A `Stepper`. A notebook shows it when it is the last value of a cell.

    Raises:
        TypeError: If `position` is not a position.
        ValueError: If `pace` is unknown, or `predict` is used with `gt.mcts`.

    Example:
        >>> import gametree as gt
        >>> tree = gt.games.TextbookTree("[[3, 12], [2, 4]]")
        >>> stepper = gt.step_through(tree, gt.alpha_beta)
        >>> stepper.step = stepper.last_step
        >>> stepper.sentence
        'Done: the value is 3. MAX gets it with 1st branch.'
    """
    options["call"] = call
    return Stepper(frames_of(position, function, depth, heuristic, predict, options), title, pace)


class _Controls(anywidget.AnyWidget):  # type: ignore[misc]
    """The browser's half of the stepper: its picture, buttons and keys."""

    _esm = front.source("controls.js", "scene.js", "answers.js", "stepper.js", "stepper_widget.js")
    about = traitlets.Dict().tag(sync=True)
    view = traitlets.Dict().tag(sync=True)


class Stepper(Widget):
    """The widget that `step_through` returns. Its methods do what its buttons do."""

    def __init__(self, replay: Frames, title: str = "", pace: str | None = None) -> None:
        self._replay, self._title, self._style = replay, title, style_of()
        self._pace = self._require_pace(next(iter(replay.stops)) if pace is None else pace)
        self._controls = _Controls(about=browser_settings(replay, title, self._pace))
        self._controls.on_msg(lambda _, request, __: self._on_request(**request))
        self._show(0)
        super().__init__(self._controls)
        self.add_class("gt-own-screen")  # it has its own Full screen button, as a saved page does

    @property
    def tree(self) -> GameTree:
        """The tree of all the nodes that the search visited."""
        return self._replay.tree

    @property
    def step(self) -> int:
        """The number of the current step, from 0 to `last_step`. Set it to go to that step."""
        return int(self._controls.view["index"])

    @step.setter
    def step(self, index: int) -> None:
        self._show(require_whole_number("step", index, 0, self.last_step))

    @property
    def last_step(self) -> int:
        """The number of the final step."""
        return len(self._replay) - 1

    @property
    def pace(self) -> str:
        """How far `forward`, `back` and `play` go at a time. It does not renumber the steps."""
        return self._pace

    @pace.setter
    def pace(self, pace: str) -> None:
        self._pace = self._require_pace(pace)
        self._show(self.step)

    @property
    def sentence(self) -> str:
        """The sentence that explains the current step."""
        return str(self._controls.view["sentence"])

    def forward(self) -> None:
        """Go to the next step of the current pace. At the last step, stay there."""
        self.step = self._controls.view["forward"][self.pace]

    def back(self) -> None:
        """Go to the previous step of the current pace. At step 0, stay there."""
        self.step = self._controls.view["back"][self.pace]

    def step_over(self) -> None:
        """Go on until the highlighted node has its value, or until the next question.

        For `gt.mcts`, go to the end of the current simulation.
        """
        self.step = self._controls.view["over"]

    def answer(self, value: Any) -> bool:
        """Answer the current question, and go to the step that shows the value.

        The answer is read as if it were typed. A number with two or more decimals may be rounded,
        so 2.33 is right for 7/3.

        Args:
            value: A number, a tuple of payoffs, or text such as "7/3" or ">= 6".

        Returns:
            True if the answer is right.

        Raises:
            ValueError: If the current step is not a question.

        Example:
            >>> import gametree as gt
            >>> stepper = gt.step_through(gt.games.TextbookTree("[3, 5]"), predict=True)
            >>> stepper.step_over()
            >>> stepper.answer(5)
            True
        """
        node = self._replay.asked(self.step)
        if node is None or node.value is None:
            raise ValueError(
                "No question is open. Use predict=True, and step forward until a question appears."
            )
        right = is_right_answer(value, node.value, node.bound)
        self._on_request(self.step + 1, self.pace, "right" if right else "wrong")
        return right

    def play(self) -> None:
        """Press Play: go forward at the chosen speed, until the last step or a question.

        From the end, start again. The stepper plays only while a notebook shows it.

        Raises:
            RuntimeError: If no notebook is running.
        """
        if not has_loop():
            raise RuntimeError("play() needs a running notebook. Use forward() here.")
        self._show(self.step % max(self.last_step, 1), playing=True)

    def pause(self) -> None:
        """Stop playing."""
        self.step = self.step

    def save(self, path: str | PathLike[str]) -> None:
        """Write the steps to a file.

        Args:
            path: The file's name. A .html file is an interactive page that needs no Python. A .pdf
                or .gif file has one picture for each step of the current pace.

        Raises:
            ValueError: If the name has another extension.
            TreeTooLarge: If the search has too many steps for that kind of file.
        """
        export.save(self._replay, path, self._title, self.pace)

    def figure(self, steps: int | Iterable[int] | None = None, **options: Any) -> Picture:
        """Draw one step, or several steps side by side, for a handout or a slide.

        Args:
            steps: A step's number, or up to 26 of them. Negative numbers count from the end. The
                default is the current step.
            **options: `leaves=[1, 4]`, in place of `steps`, shows the search after its first and
                its fourth leaf. `intervals=True` shows the range of each node's value. `edges`
                labels the edges of a textbook tree. `code=True` adds the code and the call stack.
                `columns` is the number of panels in a row, and `title` is a heading.
                `windows=True` shows α and β at every node, and not only at the cut-offs. `style`
                is a `Style` or the name of a theme.

        Returns:
            A picture, which a notebook shows and which has a `save(path)` method.

        Raises:
            TypeError: If a step is not a whole number.
            ValueError: If a step is out of range, or the options cannot be combined.
        """
        return export.figure(self._replay, steps, shown=self.step, **options)

    def still(self) -> Picture:
        return tree_picture(self.tree, values=not self._replay.predict, title=self._title)

    def _require_pace(self, pace: str) -> str:
        if pace not in list(paces := self._replay.stops):
            raise ValueError(f"pace must be {' or '.join(map(repr, paces))}, but it is {pace!r}.")
        return pace

    def _on_request(self, index: int, pace: str, verdict: str, ticket: str = "") -> None:
        """Show the step that the browser asks for. It waits for `ticket` to come back."""
        self._pace = pace
        self._show(index, verdict, ticket)

    def _show(self, index: int, verdict: str = "", ticket: str = "", playing: bool = False) -> None:
        view = browser_view(self._replay, index, self._style)
        sentence = view["sentences"].get(self.pace, view["sentence"])
        self._controls.view = view | {
            "index": index,
            "pace": self.pace,
            "sentence": VERDICTS.get(verdict, "") + sentence,
            "playing": playing,
            "number": self._controls.view.get("number", 0) + 1,  # an equal view would not be sent
            "ticket": ticket,
        }
