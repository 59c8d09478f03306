"""The interface of a recorded search, and the form in which a frame is sent to the browser."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from gametree.draw import legend
from gametree.draw.scene import Scene
from gametree.draw.style import Style
from gametree.node import Node
from gametree.tree import GameTree
from gametree.widgets.front import Target, picture_data

WIDTH, HEIGHT = 1020, 510


class Frame(NamedTuple):
    """One step as the user sees it: a picture, a sentence, and the places to click."""

    scene: Scene
    sentence: str
    targets: list[Target]  # the key of each target begins with the step that a click goes to


def finish_frame(
    scene: Scene, used: set[str], index: int, sentence: str, targets: list[Target]
) -> Frame:
    """Add the legend and the alt text. The legend is always one row, so the height is steady."""
    bottom = scene.height + legend.ROW
    legend.append(scene, used, rows=1)
    scene.height, scene.alt = bottom, f"Search tree at step {index}. {sentence}"
    return Frame(scene, sentence, targets)


class Frames(Protocol):
    """A recorded search. Frame 0 is the position before it starts, and each other is one step."""

    tree: GameTree
    title: str
    predict: bool
    stops: Mapping[str, Sequence[int]]  # the frames that each pace stops at, finest pace first
    step_over_means: str  # the tooltip of the Step over button

    def __len__(self) -> int: ...

    def frame(self, index: int) -> Frame:
        """Draw the frame with this index."""

    def summaries(self, index: int) -> dict[str, str]:
        """Return the sentences, by pace, that also cover the steps which that pace skips."""

    def step_over(self, index: int) -> int:
        """Return the index of the frame that Step over goes to."""

    def asked(self, index: int) -> Node | None:
        """Return the node whose value this frame asks for, or None."""


VERDICTS = {"right": "✓ Right. ", "wrong": "✗ Not quite. "}


def browser_settings(replay: Frames, title: str, pace: str) -> dict[str, Any]:
    """Return the data that stepper.js needs once, to build its controls."""
    return {
        "title": title,
        "last": len(replay) - 1,
        "paces": list(replay.stops),
        "pace": pace,
        "over": replay.step_over_means,
        "verdicts": VERDICTS,
    }


def _button_steps(replay: Frames, index: int) -> dict[str, Any]:
    """Return the step that each button goes to. Forward and Back have one for each pace."""
    stops = replay.stops.items()
    return {
        "forward": {p: at[min(bisect_right(at, index), len(at) - 1)] for p, at in stops},
        "back": {p: at[max(bisect_left(at, index) - 1, 0)] for p, at in stops},
        "over": replay.step_over(index),
    }


def browser_view(replay: Frames, index: int, style: Style, alt: str = "") -> dict[str, Any]:
    """Return the data that stepper.js needs to show one frame, live or in a saved page."""
    scene, sentence, targets = replay.frame(index)
    scene.alt = alt or scene.alt
    node = replay.asked(index)
    return _button_steps(replay, index) | {
        "picture": picture_data(scene, targets, style),
        "sentence": sentence,
        "sentences": replay.summaries(index),
        "question": node and _question(node),
    }


def _question(node: Node) -> dict[str, Any]:
    """Return the data that answers.js marks an answer with. Numbers are text: JSON has no ∞."""
    payoffs: Any = node.value if isinstance(node.value, tuple) else [node.value]
    example = str(tuple(range(1, len(payoffs) + 1))) if payoffs[1:] else "1, −0.5 or 2/3"
    return {
        "numbers": [str(float(payoff)).replace("inf", "Infinity") for payoff in payoffs],
        "bound": node.bound,
        "advice": f"Type a value, such as {example}. Forward shows the answer.",
    }
