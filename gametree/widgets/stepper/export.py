"""Export a recorded search as a web page, a PDF, a GIF, or a figure of chosen steps."""

import gzip
import json
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from html import escape
from io import BytesIO
from math import ceil, inf
from operator import index as whole_number
from operator import itemgetter
from os import PathLike
from string import Template, ascii_lowercase
from textwrap import wrap
from typing import Any

from gametree.draw import fitting, layout, legend
from gametree.draw.annotations import EdgeLabels, annotate
from gametree.draw.cards import Extras
from gametree.draw.descriptions import leaves_below
from gametree.draw.diagram import Diagram
from gametree.draw.layout import HEADING_HEIGHT, PAD, Layout, Room
from gametree.draw.picture import Picture, save_as
from gametree.draw.scene import Scene, Text, moved, shorten
from gametree.draw.style import Style, style_of, styled
from gametree.errors import TreeTooLarge
from gametree.tree import is_scored
from gametree.widgets import front
from gametree.widgets.stepper.frames import Frames, browser_settings, browser_view
from gametree.widgets.stepper.replay import FrameState, Replay
from gametree.wording import count

MAX_SLIDES = 600
GIF_MILLISECONDS = 700


def save(
    replay: Frames,
    path: str | PathLike[str],
    title: str = "",
    pace: str = "",
    style: Style | str | None = None,
) -> None:
    """Write the steps to a .html, .pdf or .gif file.

    A PDF or a GIF has only the steps of `pace`. A web page has all steps, and opens at that pace.
    """
    pace, look = pace or next(iter(replay.stops)), style_of(style)
    slides = (styled(slide, look) for slide in _slides(replay, title, pace))
    save_as(
        path,
        {
            ".html": lambda: _web_page(replay, title or replay.title, pace, look),
            ".pdf": lambda: _pdf(slides),
            ".gif": lambda: _gif(slides),
        },
    )


def _slides(replay: Frames, title: str, pace: str) -> Iterator[Scene]:
    """Yield a scene for each step of `pace`, with its sentence written under the picture."""
    if len(stops := replay.stops[pace]) > MAX_SLIDES:
        raise TreeTooLarge(
            f"This search has {len(stops):,} steps, and a PDF or GIF holds {MAX_SLIDES}. Save it "
            "as .html, choose a pace with fewer steps, start from a later position, or give a "
            "depth."
        )
    for index in stops:
        scene, sentence, _ = replay.frame(index)
        sentence = replay.summaries(index).get(pace, sentence)
        for line, text in enumerate(wrap(sentence, 88, max_lines=2)):
            scene.items.append(Text(10, scene.height + 18 + 24 * line, text, 19, "ink", "start"))
        scene.height += 80
        corner = f"{title[:80]}   {index} / {len(replay) - 1}"
        scene.items.append(Text(scene.width - 10, scene.height - 13, corner, 14, "muted", "end"))
        yield scene


def _pdf(slides: Iterator[Scene]) -> bytes:
    from gametree.draw.pdf import pdf_of

    return pdf_of(slides)


def _gif(slides: Iterator[Scene]) -> bytes:
    from gametree.draw.figure import png

    pictures = [png(replace(scene, transparent=False), zoom=1) for scene in slides]
    from PIL import Image  # matplotlib installs it, and `figure` reports a missing matplotlib

    # One palette for all frames keeps the colours steady, and lets the file store only changes.
    samples = [Image.open(BytesIO(pictures[at])).convert("RGB") for at in (len(pictures) // 2, -1)]
    sheet = Image.new("RGB", (samples[0].width, samples[0].height * 2), "white")
    for place, sample in enumerate(samples):
        sheet.paste(sample, (0, place * samples[0].height))
    palette = sheet.quantize(255, Image.Quantize.MAXCOVERAGE)
    first, *rest = (
        Image.open(BytesIO(picture))
        .convert("RGB")
        .quantize(palette=palette, dither=Image.Dither.NONE)
        for picture in pictures
    )
    durations = [GIF_MILLISECONDS] * len(rest) + [6 * GIF_MILLISECONDS]
    buffer = BytesIO()
    first.save(buffer, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return buffer.getvalue()


MAX_PAGE_FRAMES = 30_000


def _web_page(replay: Frames, title: str, pace: str, style: Style) -> str:
    """Return one HTML file that holds every frame, and needs neither Python nor a network."""
    if len(replay) > MAX_PAGE_FRAMES:
        raise TreeTooLarge(
            f"This search has {len(replay):,} steps, and a page holds {MAX_PAGE_FRAMES:,}. "
            "Start from a later position, or give a depth."
        )
    pieces: dict[Any, tuple[int, Any]] = {}

    def place(piece: Any) -> int:
        key = piece if isinstance(piece, str) else tuple(piece.values())
        return pieces.setdefault(key, (len(pieces), piece))[0]

    shown = [_packed_view(replay, index, place, style) for index in range(len(replay))]
    data = {"pieces": [piece for _, piece in pieces.values()], "views": shown}
    packed = gzip.compress(json.dumps(data, separators=(",", ":")).encode(), mtime=0)
    dark = f"@media (prefers-color-scheme: dark) {{{front.dark_style('.gt-widget')}}}"
    return Template(front.source("page.html")).substitute(
        title=escape(title),
        style=front.style() + dark + front.own_style(style, ".gt-page"),
        script=front.source("controls.js", "scene.js", "answers.js", "stepper.js"),
        about=json.dumps(browser_settings(replay, title, pace)).replace("<", r"\u003c"),
        data=b64encode(packed).decode(),
    )


def _packed_view(
    replay: Frames, index: int, place: Callable[[Any], int], style: Style
) -> dict[str, Any]:
    """Return a frame's data with each piece replaced by its index, so that it is stored once."""
    view = browser_view(replay, index, style, "The search tree, beside the code")
    for part in ("svg", "targets"):
        view["picture"][part] = [*map(place, view["picture"][part])]
    return view


MAX_PANELS = len(ascii_lowercase)
SPACE, LINE = 16, 20  # between panels, and from one line of a caption to the next


def figure(
    replay: Frames,
    steps: int | Iterable[int] | None = None,
    *,
    leaves: int | Iterable[int] | None = None,
    shown: int = -1,
    intervals: bool = False,
    edges: EdgeLabels = None,
    code: bool = False,
    columns: int | None = None,
    title: str = "",
    windows: bool = False,
    style: Style | str | None = None,
) -> Picture:
    """Draw one step, or several side by side. See `Stepper.figure` for the options.

    With neither `steps` nor `leaves`, draw the step `shown`.
    """
    if steps is not None and leaves is not None:
        raise ValueError("Give steps or leaves, not both.")
    if not isinstance(replay, Replay) and (leaves is not None or intervals or edges or windows):
        raise ValueError(
            "A figure of mcts takes steps, without leaves, intervals, edges or windows."
        )
    if code and (intervals or edges or windows):
        raise ValueError(
            "code=True shows steps as the stepper does, without intervals, edges or windows."
        )
    if leaves is None or not isinstance(replay, Replay):
        given = _whole_numbers(
            "steps", shown if steps is None else steps, -len(replay), len(replay) - 1
        )
        chosen = [step % len(replay) for step in given]
        captions = [replay.frame(step).sentence for step in chosen]
    else:
        chosen, captions = _after_leaves(replay, leaves)
    if len(chosen) > 1:
        captions = [f"({a}) {text}" for a, text in zip(ascii_lowercase, captions, strict=False)]
    across = None if columns is None else _whole_numbers("columns", [columns], 1, MAX_PANELS)[0]
    used: set[str] = set()
    if code or not isinstance(replay, Replay):
        panels, across = [replay.frame(step).scene for step in chosen], across or 1
    else:
        states = [replay.state(step) for step in chosen]
        for state in states:  # fading makes the differences between panels easy to see
            state.fades = True
        extras = annotate(replay.tree.root, states, edges, intervals, windows)
        if not windows:
            with suppress(ValueError):  # not every search has an α and a β
                extras = annotate(replay.tree.root, states, edges, intervals, cut_offs=True)
        across, layouts = _arrange_panels(replay, states, extras, across, max(map(len, captions)))
        width = _panel_width(across) if len(chosen) > 1 else layout.Room.width * 0.7
        diagrams = [Diagram(p, s, width=width) for p, s in zip(layouts, states, strict=True)]
        panels = [diagram.scene(with_legend=False) for diagram in diagrams]
        used = used.union(*(diagram.used for diagram in diagrams))
    scene = _grid(panels, captions, across, title)
    legend.append(scene, used)
    scene.alt = " ".join(filter(None, (title, f"Steps of {replay.title}.", *captions)))
    return Picture(scene, style=style)


def _whole_numbers(name: str, given: Any, least: int, most: int) -> list[int]:
    """Return the option `name` as a list of integers, and check that they are in range."""
    try:
        found = [*map(whole_number, given if isinstance(given, Iterable) else [given])]
    except TypeError:
        raise TypeError(f"{name} takes whole numbers, not {given!r:.60}.") from None
    if not 0 < len(found) <= MAX_PANELS:
        raise ValueError(f"A figure shows 1 to {MAX_PANELS} steps, not {len(found)}.")
    for value in found:
        if not least <= value <= most:
            raise ValueError(
                f"Here {name} goes from {max(least, 0)} to {most}, so it cannot be {value}."
            )
    return found


def _after_leaves(replay: Replay, leaves: int | Iterable[int]) -> tuple[list[int], list[str]]:
    """Return, for each count of leaves, the last step before the search moves on, and a caption."""
    timeline, root = replay.timeline, replay.tree.root
    ends = [node for node in replay.by_index if is_scored(node) and node.source is None]
    seen = sorted(time for node in ends if (time := timeline.left[node.index]) < inf)
    is_counted = root.position.look().is_textbook and not root.estimated
    steps, captions = [], []
    for amount in _whole_numbers("leaves (those that the search looks at)", leaves, 0, len(seen)):
        later = (time for time in timeline.entered if amount and time > seen[amount - 1])
        onward = min(later, default=inf) if amount else 0
        steps.append(replay.frame_before(onward))
        of_all = f"{amount} of {leaves_below(root.position)}" if is_counted else ""
        captions.append(f"After {of_all or count(amount, 'leaf', 'leaves')}")
    return steps, captions


def _panel_width(across: int) -> float:
    return (fitting.PAGE.width - SPACE * (across - 1)) / across


def _arrange_panels(
    replay: Replay, states: list[FrameState], extras: Extras, across: int | None, letters: int
) -> tuple[int, list[Layout]]:
    """Return the number of columns and each panel's layout. Prefer what is legible on one page."""
    root, amount = replay.tree.root, len(states)
    notes = replay.has_notes
    options = [min(across, amount)] if across else range(1, min(amount, 4) + 1)
    for is_one_page in (True, False):
        found = []
        for columns in options:
            width = _panel_width(columns) if amount > 1 else fitting.PAGE.width
            caption = LINE * min(3, ceil(1.1 * letters * 8 / width)) + SPACE
            height = (fitting.PAGE.height + 45) / ceil(amount / columns) - caption
            height = min(height, 500) if is_one_page else 500
            room = Room(width, height, height)
            if height > 0 and (placed := fitting.fit(root, room, notes=notes, extras=extras)):
                merit = placed.zoom * (0.6 if placed.turned else 0.75 if placed.staggered else 1)
                found.append((merit, columns, placed))
        if found:
            _, columns, placed = max(found, key=itemgetter(0, 1))
            return columns, [placed] * amount
    if placed := fitting.on_page(root, notes, extras):
        return across or 1, [placed] * amount
    layouts = []
    for state in states:
        parent, keep = state.focus()
        layouts.append(layout.focus(parent.path, Room(), keep=keep, extras=extras))
    return across or 1, layouts


def _grid(panels: list[Scene], captions: list[str], across: int, title: str) -> Scene:
    """Put the panels into rows of `across`, each with its caption below it."""
    width = max(panel.width for panel in panels)
    scene = Scene((width + SPACE) * min(across, len(panels)) - SPACE, 0)
    if title:
        heading = shorten(title, 18, scene.width - 2 * PAD)
        scene.items.append(Text(PAD, PAD + 9, heading, 17, "ink", "start", True))
        scene.height += HEADING_HEIGHT + 4
    for first in range(0, len(panels), across):
        top = scene.height
        for column, panel in enumerate(panels[first : first + across]):
            left, y = column * (width + SPACE), top + panel.height
            scene.items += [moved(item, left, top, 1) for item in panel.items]
            for line in wrap(captions[first + column], int((width - 2 * PAD) / 8.4)):
                scene.items.append(Text(left + PAD, y + 8, line, 14, "ink", "start"))
                y += LINE
            scene.height = max(scene.height, y + SPACE / 2)
    return scene
