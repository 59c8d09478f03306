"""The base class and the controls that the widgets share."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from html import escape
from typing import Any

import anywidget
import ipywidgets
import traitlets
from IPython.display import display

from gametree.draw.picture import Picture
from gametree.draw.scene import Scene
from gametree.draw.style import style_of
from gametree.widgets import front
from gametree.widgets.front import Target

# The style hides JupyterLab's "model not found", which it puts above the note on reopening.
STILL_NOTE = (
    '<p class="gt-still-note"><b>This is a still picture. To get its controls, run all the cells '
    "from the top of the notebook down to this one.</b></p>"
    "<style>.jp-OutputArea-child:has(+ * .gt-still-note) > .jupyter-widgets:not(:has(*))"
    "{display:none}</style>"
)


class Widget(ipywidgets.VBox):  # type: ignore[misc]
    """A column of controls and pictures, with a still picture for readers who have no kernel."""

    def __init__(self, *rows: Any) -> None:
        self._presence = _Presence()
        self._presence.still = f"gt-still-{self._presence.model_id}"
        super().__init__([self._presence, *rows])
        self.add_class("gt-widget")
        own = f"gt-{self._presence.model_id}"
        if css := front.own_style(style_of(), f".{own}"):
            self._presence.css += css
            self.add_class(own)

    def still(self) -> Picture:
        """Return the picture that a saved notebook shows in place of the widget."""
        raise NotImplementedError

    def _ipython_display_(self, **_: object) -> None:
        # A widget needs its kernel. The still is an output of its own, which outlives the
        # kernel, and which presence.js hides for as long as the widget works.
        view = {"version_major": 2, "version_minor": 0, "model_id": self.model_id}
        display(
            {"text/plain": repr(self), "application/vnd.jupyter.widget-view+json": view}, raw=True
        )
        data, metadata = self.still()._repr_mimebundle_()
        still = STILL_NOTE + data["text/html"]
        data["text/html"] = f'<div class="{self._presence.still}">{still}</div>'
        display(data, metadata=metadata, raw=True)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: run this cell in Jupyter to use it>"


class _Presence(anywidget.AnyWidget):  # type: ignore[misc]
    """The part of every widget that presence.js runs: its style, its timer and Full screen."""

    _esm = front.source("controls.js", "presence.js")
    # Not `style`, which ipywidgets would take for another widget.
    css = traitlets.Unicode(front.style() + front.dark_style(front.DARK_THEMES)).tag(sync=True)
    still = traitlets.Unicode().tag(sync=True)
    alarm = traitlets.Dict().tag(sync=True)

    def __init__(self) -> None:
        super().__init__()
        self._waiting: dict[int, Callable[[], object]] = {}
        self.on_msg(lambda _, message, __: self.ring(message["ticket"]))

    def later(self, seconds: float, action: Callable[[], object]) -> None:
        """Have the browser ask for `action` after `seconds`, in place of any that is waiting.

        A timer in the kernel would not do: Colab drops what a kernel sends without being asked.
        """
        ticket = self.alarm.get("ticket", 0) + 1
        self._waiting = {ticket: action}
        self.alarm = {"ticket": ticket, "seconds": seconds}

    def ring(self, ticket: int) -> None:
        """Run the waiting action once, however many views of the widget ask for it."""
        if action := self._waiting.pop(ticket, None):
            action()


class SceneView(anywidget.AnyWidget):  # type: ignore[misc]
    """A widget that shows a scene, with buttons and text boxes laid over it.

    `on_click` is called with the key of a clicked target. `on_enter` is called with the key of the
    text box in which Enter was pressed.
    """

    _esm = front.source("controls.js", "scene.js", "scene_widget.js")
    picture = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        on_click: Callable[[str], object] = str,
        on_enter: Callable[[str], object] = str,
    ) -> None:
        super().__init__()
        self._style = style_of()
        self.texts: dict[str, str] = {}  # what the text boxes hold, by key
        self.is_stale = False  # the latest click was on a picture that has since been replaced
        self._actions, self._filled = {"click": on_click, "enter": on_enter}, 0
        self.on_msg(lambda _, message, __: self.receive(**message))

    @property
    def value(self) -> str:
        """The SVG text of the current scene."""
        return "".join(self.picture.get("svg", ()))

    def show(
        self, scene: Scene, targets: Iterable[Target] = (), *, focus: str = "", refill: bool = False
    ) -> None:
        """Show `scene`, and give the keyboard focus to the target whose key is `focus`.

        Text boxes keep what was typed in them, unless `refill` is true.
        """
        kept = {} if refill else self.texts
        targets = [t._replace(text=kept.get(t.key, t.text)) for t in targets]
        self.texts = {t.key: t.text for t in targets if t.text is not None}
        if refill:
            self._filled += 1
        counts = {"number": self.picture.get("number", 0) + 1, "filled": self._filled}
        self.picture = front.picture_data(scene, targets, self._style) | counts | {"focus": focus}

    def clear(self) -> None:
        self.show(Scene(1, 1))

    def receive(
        self, kind: str, key: str, texts: dict[str, str], number: int = 0, filled: int | None = None
    ) -> None:
        """Handle a click or an Enter from the browser.

        `number` is the number of the picture that the browser was showing, and `filled` is how
        many refills it had seen. They tell an event that came too late from a current one.
        """
        if filled in (None, self._filled):
            self.texts |= {name: text for name, text in texts.items() if name in self.texts}
        self.is_stale = 0 < number < self.picture["number"]
        if kind in self._actions and any(t["key"] == key for t in self.picture["targets"]):
            self._actions[kind](key)


class Sentence(ipywidgets.HTML):  # type: ignore[misc]
    """A line of text that a screen reader announces when it changes."""

    text = ""

    def say(self, text: str) -> None:
        self.text = text
        self.value = f'<div class="gt-sentence" role="status">{escape(text)}</div>'


class MoveButtons(ipywidgets.HBox):  # type: ignore[misc]
    """A row with the `fixed` controls, and then a button for each move that is on offer.

    `press` is called with the place of the clicked move. The buttons are reused, so that the
    keyboard's focus stays where it is.
    """

    def __init__(self, press: Callable[[int], object], fixed: Sequence[Any] = ()) -> None:
        super().__init__()
        self.add_class("gt-controls")
        self._press, self._fixed, self._buttons = press, fixed, list[Any]()

    def offer(self, names: Sequence[str], verb: str) -> list[Any]:
        """Show a button for each of `names`, and return them. `verb` begins their tooltips."""
        while len(self._buttons) < len(names):
            self._buttons.append(button("", partial(self._press, len(self._buttons))))
        for control, name in zip(self._buttons, names, strict=False):
            control.description, control.tooltip = name, f"{verb} {name}"
        self.children = [*self._fixed, *self._buttons[: len(names)]]
        return self._buttons


def some_of(names: Sequence[str], most: int = 4, joint: str = "or") -> str:
    """Join names for a sentence. If there are more than `most`, end with "3 others" or so."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} others"]
    return f" {joint} ".join(names)


def button(name: str, action: Callable[[], object], tooltip: str = "") -> Any:
    control = ipywidgets.Button(description=name, tooltip=tooltip or name)
    control.on_click(lambda _: action())
    return control


def row(*controls: Any) -> Any:
    return ipywidgets.HBox(controls).add_class("gt-controls")


def on_change(control: Any, action: Callable[[], object]) -> None:
    """Call `action` whenever the value of `control` changes."""
    control.observe(lambda _: action(), "value")


def set_class(control: Any, name: str, is_on: bool) -> None:
    """Add the CSS class `name` to `control`, or remove it."""
    if is_on:
        control.add_class(name)
    else:
        control.remove_class(name)


def set_shown(control: Any, is_shown: object) -> None:
    """Show or hide `control`. Setting its display to None would not do: Pyodide drops a None."""
    control.layout.display = "flex" if is_shown else "none"
