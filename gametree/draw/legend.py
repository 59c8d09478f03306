"""The legend below a tree. It explains only the marks that the picture uses."""

from gametree.draw import boards
from gametree.draw.badges import Badge, BadgeKind, badge_shapes
from gametree.draw.layout import PAD
from gametree.draw.scene import Line, Scene, Shape, Text, as_part, moved_shape, text_width
from gametree.look import Look
from gametree.position import CHANCE, O, X

SIZE = 14
ROW = 26
OTHER_SIDES = "other sides"  # among the used keys: the game does not call its first player X
MEANINGS = {
    "rack": "pieces drop",
    X: "MAX",
    O: "MIN",
    CHANCE: "chance",
    "line": "the line that is explained",
    "best": "best play",
    "favoured": "best by the estimates",
    "exact": "value for X",
    "estimate": "estimate",
    "scaled": "estimate, on its own scale",
    "true": "the game's score with best play",
    "tally": "X's total score / visits",
    "returned": "as returned",
    "*": "returned with the opposite sign",
    "so far": "value so far",
    "interval": "what the value can be",
    "≤": "at most",
    "≥": "at least",
    "≈": "rounded",
    "?": "returned, not proved",
    "skipped": "never searched",
    "=": "taken from the table",
    "seen": "searched before",
    "×": "ways to get here",
}
BADGES: dict[str, BadgeKind] = {
    "exact": "exact",
    "estimate": "estimate",
    "scaled": "estimate",
    "returned": "returned",
    "so far": "so far",
}
SAMPLES = {"tally": "t/n", "interval": "[ , ]", "=": "= #", "seen": "= #", "×": "×2"}


def cut_mark(x: float, y: float) -> list[Shape]:
    """Return the cross that marks a pruned edge, centred on (x, y)."""
    return [Line(((x - 4, y - side), (x + 4, y + side)), "ink", 2) for side in (-4, 4)]


def kind_mark(player: str, x: float, y: float, scale: float) -> list[Shape]:
    """Return the shape that textbooks use for `player`'s nodes, centred on (x, y)."""
    sprite = boards.paint(Look("triangle", (player,)))
    left, top = x - sprite.width * scale / 2, y - sprite.height * scale / 2
    return [moved_shape(shape, left, top, scale) for shape in sprite.shapes]


def append(scene: Scene, used: set[str], rows: int = 9) -> None:
    """Add a legend for the keys in `used` to the bottom of `scene`, in at most `rows` rows."""
    x, first, top = float(PAD), len(scene.items), scene.height
    for key, meaning in MEANINGS.items():
        if key not in used:
            continue
        if key == "exact" and "triangle" in used:
            meaning = "value"
        elif key == "tally" and "triangle" in used:
            meaning = "total score / visits"
        elif key in ("exact", "tally") and OTHER_SIDES in used:
            meaning = meaning.replace("X", "MAX")
        elif key == "best" and "tally" in used:
            meaning = "the move played"
        width = 36 + text_width(meaning, SIZE) * 0.93
        if x == PAD or x + width > scene.width:
            if not rows:
                break
            rows -= 1
            x, scene.height = PAD, scene.height + ROW
        middle, y = x + 15, scene.height - ROW / 2 - 1
        if key in BADGES:
            scene.items += badge_shapes(Badge("n", BADGES[key]), middle, y)
        elif key == "true":
            scene.items.append(Text(middle, y, key, SIZE, "link", bold=True))
        elif key in (X, O, CHANCE):
            scene.items += kind_mark(key, middle + 4, y, 8)
        elif key == "rack":
            arrow = ((middle - 7, y - 5), (middle + 7, y - 5), (middle, y + 5))
            scene.items.append(Line(arrow, None, fill="ink"))
        elif key in ("best", "favoured", "line"):
            ink = "active" if key == "line" else "best"
            scene.items.append(Line(((x + 3, y), (x + 27, y)), ink, 4.4))
        elif key == "skipped":
            scene.items += [Line(((x, y), (x + 30, y)), "faint", 1.4, True), *cut_mark(middle, y)]
        else:
            scene.items.append(Text(middle, y, SAMPLES.get(key, key), 15, bold=True))
        scene.items.append(Text(x + 36, y, meaning, SIZE, "muted", "start"))
        x += width + 12
    scene.items[first:] = as_part("legend", scene.items[first:])
    scene.legend_height = scene.height - top
