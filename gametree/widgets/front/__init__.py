"""The JavaScript and CSS of the widgets and the saved page, and the data that they are sent."""

from collections.abc import Iterable
from dataclasses import replace
from importlib.resources import files
from typing import Any, Literal, NamedTuple, Self

from gametree.draw import svg
from gametree.draw.scene import PALETTE, Rect, Scene
from gametree.draw.style import Style, brightness, palette_of, styled, zoom_of
from gametree.node import Node
from gametree.wording import way_to

DARK_THEMES = ":is([data-jp-theme-light=false], [theme=dark], .vscode-dark) .gt-widget"


class Target(NamedTuple):
    """A part of a scene that can be clicked or typed in. (x, y) is its centre, in scene units."""

    key: str  # what a click reports. No two in a scene are the same
    name: str  # for screen readers
    x: float
    y: float
    width: float
    height: float
    angle: float = 0  # in degrees, clockwise
    pressed: bool | None = None  # the state of a toggle, or None for other targets
    text: str | None = None  # the initial text of a text box, or None for other targets
    idle: bool = False  # if true, Tab skips the target, though it can still be clicked
    # A "checkbox" takes Space, and leaves Enter to `on_enter`.
    # A "quiet" text box is visible only while it has the focus, and leaving it counts as Enter.
    kind: Literal["", "checkbox", "quiet", "right", "wrong"] = ""
    hint: str = ""  # its tooltip

    @classmethod
    def over(cls, box: Rect, key: str, name: str, **more: Any) -> Self:
        """Return a target that covers `box`."""
        return cls(key, name, box.x + box.width / 2, box.y + box.height / 2, *box[2:4], **more)


def board_target(node: Node, box: Rect, verb: str = "Go") -> Target:
    """Return a click target for the board of `node`."""
    return Target.over(box, f"{verb} {node.index}", f"{verb} to {way_to(node)}")


def source(*names: str) -> str:
    """Return the named files as one text, because anywidget cannot import a second file."""
    return "\n".join((files(__package__) / name).read_text(encoding="utf-8") for name in names)


def dark_style(within: str) -> str:
    """Return the CSS for the dark theme, for elements that match the selector `within`."""
    colours = "".join(f"--gt-{name}:{dark};" for name, (_, dark) in PALETTE.items())
    return f"{within}{{{colours}color-scheme:dark}}{svg.dark_rules(within)}"


def style() -> str:
    """Return the style sheet, with the colours of the light theme."""
    colours = "".join(f"--gt-{name}:{light};" for name, (light, _) in PALETTE.items())
    return f".gt-widget{{{colours}}}{source('style.css', 'play.css')}"


def own_style(given: Style, within: str) -> str:
    """Return the CSS that gives a `Style` to the controls of the widget that matches `within`."""
    palette = palette_of(given)
    rules = [f"--gt-{name}:{colour}" for name, colour in palette.items()]
    if "paper" in palette:
        rules.append(f"color-scheme:{'dark' if brightness(palette['paper']) < 128 else 'light'}")
    css = f"{within},{within} .gt-widget{{{''.join(f'{rule}!important;' for rule in rules)}}}"
    font = f"{within} .gt-stepper{{font-family:{svg.fonts(given.font or '')}}}"
    return (css if rules else "") + (font if given.font else "")


def picture_data(scene: Scene, targets: Iterable[Target], given: Style) -> dict[str, Any]:
    """Return the argument of `paint` in scene.js.

    The SVG is a list of fragments, so that a saved page can store each fragment only once.
    """
    # A legend that is left out leaves a gap, so that the targets below it stay in place.
    scene, zoom = styled(replace(scene, legend_height=0), given), zoom_of(given)
    if zoom != 1:
        targets = [
            t._replace(x=t.x * zoom, y=t.y * zoom, width=t.width * zoom, height=t.height * zoom)
            for t in targets
        ]
    return {
        "size": [round(scene.width, 1), round(scene.height, 1)],
        "svg": list(svg.fragments(scene)),
        "targets": [
            {
                field: round(value, 1) if type(value) is float else value
                for field, value in target._asdict().items()
                if value or field not in ("kind", "hint")
            }
            for target in targets
        ],
    }
