"""Turns a layout into a scene, by painting its levels, edges, boards and values."""

from textwrap import wrap

from gametree.draw import legend
from gametree.draw.annotations import TreeState
from gametree.draw.badges import badge_shapes, compact_width
from gametree.draw.cards import (
    BESIDE,
    KINDS,
    LABEL_SIZE,
    NOTE_SIZE,
    Card,
    players_to_move,
    tag_width,
    width_of,
)
from gametree.draw.layout import GUTTER, HEADING_HEIGHT, NOTE_HEIGHT, PAD, STUB, Layout
from gametree.draw.scene import (
    Circle,
    Line,
    Placed,
    Point,
    Rect,
    Scene,
    Shape,
    Text,
    as_part,
    moved,
    shorten,
    text_width,
)
from gametree.draw.windows import box_shapes, box_size
from gametree.position import CHANCE, Move, O, X

MIN_WIDTH = 480
MAX_FAN, MAX_SPAN = 12, 1200  # with more children, or over more pixels, edges are square


class Diagram:
    """Paints one layout, as `state` says that it should look.

    Call `scene()` once. After that, `boxes`, `badges`, `routes` and `anchors` give the positions of
    the parts of the scene, which widgets use to make them clickable.
    """

    def __init__(
        self, layout: Layout, state: TreeState, heading: str = "", width: float = MIN_WIDTH
    ) -> None:
        self.layout, self.state = layout, state
        self.width = max(layout.width * layout.zoom, width)
        self.shift = (self.width / layout.zoom - layout.width) / 2
        self.behind: list[Shape] = []
        self.edges: list[Line] = []
        self.front: list[Shape | Placed] = []
        self.used: set[str] = set()  # the keys of legend.MEANINGS to explain
        self.boxes: dict[Card, Rect] = {}  # each painted card's board
        self.badges: dict[Card, Point] = {}  # the centre of each card's value, shown or not
        self.routes: dict[Card, tuple[Point, ...]] = {}  # the edge that leads to each card
        self.anchors: dict[int, Point] = {}  # where a node's edges start, by Node.index
        self.links: dict[tuple[Card, Card], Line] = {}  # unzoomed edges, by (parent, child)
        self.headings: list[Text] = []
        for line, bold in ((heading, True), (self._path_heading(), False)):
            if line:
                text = shorten(line, 18 if bold else 16, self.width - 2 * PAD)
                y = PAD + 9 + HEADING_HEIGHT * len(self.headings)
                self.headings.append(Text(PAD, y, text, 17 if bold else 15, "ink", "start", bold))
        top = PAD + HEADING_HEIGHT * len(self.headings) / layout.zoom
        self.levels = {row[0].depth: layout.level(row) for row in layout.rows}
        self.tops: dict[int, float] = {}
        for depth, level in self.levels.items():
            self.tops[depth] = top
            top += sum(level) + layout.edge_height
        self.bottom = top - layout.edge_height + PAD
        self._lowered = set(layout.rows[-1][1::2] if layout.staggered else ())

    def scene(self, *, with_legend: bool = True, footnote: str = "", caption: str = "") -> Scene:
        """Paint the tree and return it, with the legend, `caption` and `footnote` below it."""
        for row in self.layout.rows:
            self._paint_level(row)
        waiting = [(self.layout.rows[0][0], False, True)]
        while waiting:
            card, skipped, best = waiting.pop()
            if card not in self.boxes:  # a merged board is reached once from each parent
                waiting += reversed(self._paint_branch(card, skipped, best))
        self._paint_table_link()
        self.edges.sort(key=lambda edge: edge.thickness)
        items = self._zoomed([*self.behind, *self.edges, *self.front])
        scene = Scene(self.width, self.bottom * self.layout.zoom, [*self.headings, *items])
        if with_legend:
            legend.append(scene, self.used)
        append_note(scene, caption)
        append_note(scene, footnote, "active")
        return scene

    def paths(self) -> dict[Card, tuple[Move, ...]]:
        """Return the moves from the root to each painted card, including skipped moves."""
        paths = {self.layout.rows[0][0]: tuple(node.move for node in self.layout.above)}
        for card in self.boxes:
            paths |= {c: (*paths[card], c.move) for c in card.children if c in self.boxes}
        return paths

    def _zoomed(self, items: list[Shape | Placed]) -> list[Shape | Placed]:
        """Return `items` scaled by the layout's zoom, and scale the recorded positions too."""
        zoom = self.layout.zoom
        if zoom == 1:
            return items

        def at(point: Point) -> Point:
            return point[0] * zoom, point[1] * zoom

        self.boxes = {c: Rect(*at(box[:2]), *at(box[2:4])) for c, box in self.boxes.items()}
        self.badges = {card: at(point) for card, point in self.badges.items()}
        self.routes = {card: tuple(map(at, points)) for card, points in self.routes.items()}
        self.anchors = {index: at(point) for index, point in self.anchors.items()}
        return [moved(item, 0, 0, zoom) for item in items]

    def _path_heading(self) -> str:
        """Return a heading with the moves above the top row, or "" if that row is the root."""
        above = self.layout.above
        names = [n.parent.position.move_name(n.move) for n in above[-8:] if n.parent]
        if len(above) > 8:
            names.insert(0, "…")
        return f"After {' → '.join(names)}" if names else ""

    def _paint_level(self, row: list[Card]) -> None:
        """Write a level's name in the margin, and shade the level if it is MAX's."""
        card, players = next(card for card in row if card.position), players_to_move(row)
        top, height = self.tops[card.depth], sum(self.levels[card.depth])
        if set(players or (c.position.player for c in row if c.position)) == {X}:
            self.behind.append(Rect(0, top - 4, self.width / self.layout.zoom, height + 7, "band"))
        lines = [KINDS[players[0]] if players else "Finished" if card.is_far else "Leaves"]
        if len(players) > 1:
            lines = ["Mixed"]
            self.used.update(players)
        elif players in ([X], [O]) and not card.is_textbook:
            side = card.look.sides[0 if players == [X] else 1]
            lines.append(f"{side} moves")
        elif not players:  # at a depth limit, a textbook's node keeps its shape
            self.used.update(card.mover for card in row if card.is_textbook)
        extra = self.state.margin(card.depth)
        lines = [*lines[: 1 if extra else 2], *extra]
        y = top + height / 2 - 9 * (len(lines) - 1)
        for place, line in enumerate(lines):
            size = 17.0 if place == 0 else 16 if extra else 13
            size = min(size, (GUTTER - PAD) / text_width(line, 1))
            colour = "ink" if place == 0 else "active" if extra else "muted"
            bold = place == 0 or bool(extra)
            self.front.append(Text(PAD, y + 18 * place, line, size, colour, "start", bold))

    def _paint_branch(self, card: Card, skipped: bool, best: bool) -> list[tuple[Card, bool, bool]]:
        """Paint `card` and its edges, and return (child, skipped, best) for each child to paint.

        `skipped` is true inside a pruned branch, and `best` is true on the line of best play.
        """
        state, node = self.state, card.node
        reached = node is not None and state.reached(node)
        start = self._paint_card(card, reached, skipped)
        finished = node is not None and reached and state.finished(node)
        shows_skipped = node is not None and reached and state.shows_skipped(node)
        best = best or (node is not None and node == state.active)
        best = best and node is not None and finished and node.bound == "="
        best_moves = set(node.best_moves if node and best and card.children else ())
        onward = []
        for child in card.children:
            visited = child.node is not None and state.reached(child.node)
            cut = child.node is None and child.position is not None and (shows_skipped or skipped)
            if child.node and state.is_cut(child.node):
                visited, cut = False, True
            # A textbook tree is given in full. A game's tree grows as it is searched.
            if not (visited or cut or card.is_textbook or (child.position is None and reached)):
                continue
            chosen = child.node is not None and child.node.move in best_moves
            way, stub = self._route(card, start, child)
            edge = Line((*way, *stub), "muted", 1.5, part=f"edge-{child.key}")
            if child.node and state.on_stack(child.node):
                edge = edge._replace(stroke="active", thickness=4.5)
            elif child.node in state.line:
                edge = edge._replace(stroke="active", thickness=4.5)
                self.used.add("line")
            elif chosen:
                edge = edge._replace(stroke="best", thickness=4.4)
                self.used.add("best")
            elif not visited:
                edge = edge._replace(stroke="faint", thickness=1.4, dashed=cut)
            self.routes[child], self.links[card, child] = edge.points, edge
            if child.is_far:
                (x, top), bottom = start, way[-1][1]
                self.front += [
                    Circle(x, top + (bottom - top) * n / 6, 2, "ink") for n in range(1, 6)
                ]
            else:
                self.edges.append(edge)
            if cut and not skipped:
                self._paint_cut_mark(*way[-2:])
            # Chance chooses nothing, so best play goes on below each of its outcomes.
            onward.append((child, cut, chosen or (best and card.mover == CHANCE)))
        return onward

    def _top(self, card: Card) -> float:
        """Return the y coordinate of the top of `card`."""
        step = self.levels[card.depth].step if card in self._lowered else 0
        return self.tops[card.depth] + step

    def _route(self, card: Card, start: Point, child: Card) -> tuple[list[Point], list[Point]]:
        """Return the points of an edge in two parts: down to the child's level, and within it."""
        layout, level = self.layout, self.levels[child.depth]
        x, top = child.x + self.shift, self.tops[child.depth]
        way = [start]
        if self.levels[card.depth].note or card.depth in layout.turned:  # start below the note
            way.append((start[0], self.tops[card.depth] + sum(self.levels[card.depth])))
        is_wide = len(card.children) > MAX_FAN or card.children[-1].x - card.x > MAX_SPAN / 2
        if layout.folded or (is_wide and not layout.merged):
            bend = top - layout.edge_height / 2 - 2
            way += [(start[0], bend), (x, bend)]
        end = self._top(child) + level.edge
        end += -3 if child.label else level.label + (0 if child.tag else level.tag)
        # Omit the stub between two labels, and next to rotated text, where it looks like a minus.
        if child.edge and (child.label or child.depth in layout.turned):
            end = self._top(child)
        if end <= top:
            return [*way, (x, end)], []
        return [*way, (x, top - 3)], [(x, end)]

    def _paint_cut_mark(self, start: Point, end: Point) -> None:
        """Paint a cross on a pruned edge, two thirds of the way along."""
        x, y = (start[0] + 2 * end[0]) / 3, (start[1] + 2 * end[1]) / 3 - 2
        self.front += legend.cut_mark(x, y)
        self.used.add("skipped")

    def _paint_card(self, card: Card, reached: bool, skipped: bool) -> Point:
        """Paint one card, and return the point where its edges start."""
        layout, state, node = self.layout, self.state, card.node
        level, turned = self.levels[card.depth], card.depth in layout.turned
        x, y, ink = card.x + self.shift, self._top(card), "ink" if reached else "muted"
        if card.edge:
            middle = y + (level.edge - STUB) / 2 - 1
            self.front += edge_label(card.edge, x, middle, turned)
        y += level.edge
        if card.label:
            middle = y + width_of(card.label) / 2 if turned else y + 6
            name = f"name-{card.key}"
            self.front.append(
                Text(x, middle, card.label, LABEL_SIZE, ink, turned=turned, part=name)
            )
        y += level.label
        if card.tag:
            left = x - tag_width(card.tag) / 2
            self.front += legend.kind_mark(card.mover, left + 9, y + 7, 6.5)
            self.front.append(Text(left + 20, y + 7, card.tag, NOTE_SIZE, ink, "start"))
        y += level.tag
        if card.position is None:
            self.front.append(Text(x, y + 12, card.note, NOTE_SIZE, "muted"))
            return x, y
        width, height = card.sprite.width * layout.scale, card.sprite.height * layout.scale
        self.boxes[card] = Rect(x - width / 2, y, width, height)
        if node is not None and node == state.active:
            ring = Rect(x - width / 2 - 3, y - 2, width + 6, height + 4, "glow", "active", 2.5)
            self.front.append(ring._replace(radius=5))
        faded = skipped or (state.fades and not reached)
        self.front.append(
            Placed(card.sprite, x - width / 2, y, layout.scale, faded, f"node-{card.key}")
        )
        self.used.add(card.look.surface)
        if card.look.sides[0] != X:
            self.used.add(legend.OTHER_SIDES)
        return self._paint_value(card, reached, x, y + height)

    def _paint_value(self, card: Card, reached: bool, x: float, y: float) -> Point:
        """Paint the badge and notes of a board whose bottom centre is (x, y).

        Return the point where the card's edges start.
        """
        layout, state, node = self.layout, self.state, card.node
        level, turned = self.levels[card.depth], card.depth in layout.turned
        width, height = card.sprite.width * layout.scale, card.sprite.height * layout.scale
        badge = None
        if node is not None and reached:
            badge = (state.interval and state.interval(node)) or state.badge(node)
        length = badge.width if badge else card.badge_width
        length = compact_width(length) if layout.compact else length
        beside = layout.beside and not turned and not card.shows_own_value
        below = length + 3 if turned else 19 if layout.compact else 25
        centre = (x + (width + length) / 2 + BESIDE, y - height / 2)
        centre = centre if beside else (x, y + below / 2 + 1)
        self.badges[card] = (x, y - height / 2) if card.shows_own_value else centre
        if node is None or not reached:
            return x, y
        if badge and not (card.shows_own_value and badge.text == card.look.rows[0]):
            self.used.add(badge.kind)
            if badge.kind in ("exact", "estimate"):
                self.used.update(set(badge.text) - {X, O})
            shapes = badge_shapes(badge, *centre, layout.compact, turned)
            self.front += as_part(f"value-{card.key}", shapes)
            y += 0 if beside else below - 1
        if state.window and (text := state.window(node)):
            self.front += as_part(f"window-{card.key}", box_shapes(text, x, y))
            y += box_size(text)[1] + (3 if card.note else 0)
        if card.remark:
            middle = y + NOTE_HEIGHT / 2 + 1
            self.front.append(Text(x, middle, card.remark, NOTE_SIZE + 1, "link", bold=True))
            y += NOTE_HEIGHT
        if layout.notes and (note := state.note(card)):
            self._paint_note(note, x, y + (level.note if turned else NOTE_HEIGHT) / 2 + 1, turned)
            self.used.add("seen" if note[0] == "=" and node.value is None else note[0])
            y += (level.note if turned else NOTE_HEIGHT) + 1
        self.anchors[node.index] = (x, y)
        return x, y

    def _paint_note(self, note: str, x: float, y: float, turned: bool) -> None:
        """Paint a card's note: grey for a folded node, and bold for any other note."""
        amount, _, word = note.partition("\n")
        if word:  # a folded node has no edges, so its second line may hang below the level
            self.front.append(Text(x, y - 3, amount, 12, "muted"))
            self.front.append(Text(x, y + 7, word, 12, "muted"))
        elif note.endswith(("below", "…")):
            self.front.append(Text(x, y, note, NOTE_SIZE, "muted"))
        else:
            self.front.append(Text(x, y, note, NOTE_SIZE + 1, "link", bold=True, turned=turned))

    def _paint_table_link(self) -> None:
        """Paint an arrow from a table hit to the node that stored the value."""
        if not self.state.link or not set(self.state.link) <= self.anchors.keys():
            return
        start, end = (self.anchors[index] for index in self.state.link)
        self.front += pointer(start, end, min(max(start[1], end[1]) + 14, self.bottom - 2))


def append_note(scene: Scene, text: str, colour: str = "ink") -> None:
    """Write `text` at the bottom of `scene`, and make the scene taller to hold it."""
    for line in wrap(text, int((scene.width - 2 * PAD) / 9), max_lines=5):
        y = scene.height + 9
        scene.items.append(Text(PAD, y, line, 14, colour, "start", colour == "active"))
        scene.height += 21


def edge_label(text: str, x: float, y: float, turned: bool = False) -> list[Shape]:
    """Return the shapes of a label on an edge, with a background that hides the line."""
    width, height = (16, width_of(text)) if turned else (width_of(text), 16)
    patch = Rect(x - width / 2, y - height / 2, width, height, "paper", radius=4)
    return [patch, Text(x, y, text, LABEL_SIZE, "edge", turned=turned)]


def pointer(start: Point, end: Point, low: float) -> list[Shape]:
    """Return an arrow that goes from `start` down to y = `low`, across, and up to `end`."""
    x, y = end
    return [
        Line((start, (start[0], low), (x, low), (x, y + 6)), "link", 2.5),
        Line(((x - 6, y + 8), (x + 6, y + 8), (x, y - 1)), None, fill="link"),
    ]
