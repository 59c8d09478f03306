"""A board to click: the position's picture, with a target on each of its cells."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import ipywidgets

from gametree.draw import boards, position_picture, tree_picture
from gametree.draw.badges import Badge, badge_shapes
from gametree.draw.cards import look_of
from gametree.draw.descriptions import state
from gametree.draw.layout import Room
from gametree.draw.scene import Circle, Placed, Rect, Scene, Shape, Text, flatten, moved_shape
from gametree.games.base import cells_of
from gametree.look import EMPTY, Cell, Look
from gametree.position import Move, Position
from gametree.tree import build_tree
from gametree.widgets.base import MoveButtons, SceneView, some_of
from gametree.widgets.front import Target
from gametree.wording import move_name, one_line

WIDTH, HEIGHT = 480, 390  # the most room for a board
BORDER, TOP = 26, 6  # the room round it: labels stand at the left and below
LARGEST_CELL, LARGEST_LETTER = 105, 34
PICKED = "#14529e"


def look_after(before: Position, move: Move) -> Look:
    """Return the look of the position after `move`, with that move marked."""
    look = look_of(before.after(move), move)
    # In Kalah, only the earlier position says which player's pit the move refers to.
    return look._replace(marked=cells_of(before, move)) if look.surface == "pits" else look


class _BoardView(SceneView):
    """A scene that ignores clicks made while the board was locked, and repeated clicks."""

    opened = 0  # the number of the first picture after the board was unlocked
    _latest = ""  # the key of the latest click

    def receive(
        self, kind: str, key: str, texts: dict[str, str], number: int = 0, filled: int | None = None
    ) -> None:
        oldest_valid = self.picture["number"] if key == self._latest else self.opened
        if not 0 < number < oldest_valid:
            self._latest = key
            super().receive(kind, key, texts, number, filled)


class ClickableBoard(ipywidgets.VBox):  # type: ignore[misc]
    """A board on which a move is played by clicking its cells in order.

    A move gets a button if it has no cells, or if another move has the same cells. The row of
    `buttons` is shown beside the board, because a low window has no room below it.
    """

    def __init__(self, on_move: Callable[[Move], object]) -> None:
        self._on_move, self._is_locked = on_move, False
        self._picture = _BoardView(self._on_click)
        self.buttons = MoveButtons(self._press).add_class("gt-moves")
        super().__init__([self._picture])

    def show(
        self, position: Position, look: Look, badges: Mapping[Move, Badge], is_locked: bool
    ) -> None:
        """Show `position`, with `badges` on its moves. A locked board accepts no move."""
        if self._is_locked:
            self._picture.opened = self._picture.picture.get("number", 0) + 1
        self._position, self._badges = position, badges
        self._is_locked, moves = is_locked, position.legal_moves()
        self._moves = {move: () if look.is_textbook else cells_of(position, move) for move in moves}
        self._look = boards.in_full(look, any(self._moves.values()))
        cells = [(r, c) for r, marks in enumerate(look.rows) for c in range(len(marks))]
        if not boards.has_cells(look):
            cells = sorted({cell for path in self._moves.values() for cell in path})
        # Cells that share a box, such as a Connect-4 column, are represented by the first one.
        self._boxes = {cell: self._box(cell) for cell in cells}
        firsts = {box: cell for cell, box in reversed(self._boxes.items())}
        self._cells = {f"{r},{c}": (r, c) for r, c in sorted(firsts.values())}
        self._paths = {
            move: tuple(firsts.get(self._box(cell), cell) for cell in path)
            for move, path in self._moves.items()
        }
        self._pick(())

    def _box(self, cell: Cell) -> Rect:
        return boards.cell_box(self._look, cell)

    def _pick(self, picked: tuple[Cell, ...]) -> None:
        """Select the cells in `picked`, and offer the cells and buttons that can come next."""
        self._picked, depth = picked, len(picked)
        live = {move: path for move, path in self._paths.items() if path[:depth] == picked}
        self._onward: dict[Cell, list[Move]] = defaultdict(list)
        for move, path in live.items():
            if len(path) > depth and not self._is_locked:
                self._onward[path[depth]].append(move)
        self._offered = [move for move, path in live.items() if len(path) == depth]
        scene = self._show_tree() if self._look.is_textbook else self._show_cells()
        # The board shrinks with the window's height, and the controls beside it close up.
        shrunk = f"var(--tallest, 9999px) * {scene.width / scene.height:.3f}"
        self.layout.max_width = f"min({scene.width:.0f}px * var(--largest, 1), {shrunk})"
        names = [move_name(self._position, move) for move in self._offered]
        for control in self.buttons.offer(names, "Play"):
            control.add_class("gt-once")

    def _is_last_click(self, moves: list[Move]) -> bool:
        return len(moves) == 1 and len(self._paths[moves[0]]) == len(self._picked) + 1

    def _press(self, index: int) -> None:
        if index < len(self._offered) and not self._is_locked:  # it may have gone since the click
            self._on_move(self._offered[index])

    def _on_click(self, key: str) -> None:
        if self._look.is_textbook:
            self._press(int(key))
        else:
            self._click(self._cells[key])

    def _click(self, cell: Cell) -> None:
        if (moves := self._onward.get(cell)) and self._is_last_click(moves):
            self._on_move(moves[0])
        elif moves:
            self._pick((*self._picked, cell))
        elif before := self._picked:  # deselect the piece, and perhaps select another
            self._pick(())
            if cell not in before:
                self._click(cell)

    def _show_tree(self) -> Scene:
        """Show a textbook node with its subtree, in which each child can be clicked."""
        position, room = self._position, Room(WIDTH + 2 * BORDER, HEIGHT, HEIGHT)
        picture = (
            position_picture(position)
            if not self._offered
            else tree_picture(build_tree(position), values=False, room=room)
        )
        targets = []
        if diagram := picture.diagram:
            for card, path in diagram.paths().items():
                if len(path) == 1:
                    key, name = self._offered.index(path[0]), move_name(position, path[0])
                    box = diagram.boxes[card]
                    targets.append(Target.over(box, str(key), f"Play {name}", idle=self._is_locked))
        self._picture.show(picture.scene, targets)
        return picture.scene

    def _show_cells(self) -> Scene:
        """Show the board with a click target on each cell."""
        look, sprite = self._look, boards.paint(self._look)
        scale = min(LARGEST_CELL, WIDTH / sprite.width, HEIGHT / sprite.height)
        scale = int(max(14, min(scale, LARGEST_LETTER)) if not boards.has_cells(look) else scale)
        width, height = sprite.width * scale + 2 * BORDER, sprite.height * scale + TOP + BORDER
        scene = Scene(width, height, [Placed(sprite, BORDER, TOP, scale)])
        scene.alt = f"{one_line(self._position)}, {state(self._position)}."
        self._scale = scale
        scene.items += [*boards.labels(look, scale, BORDER, TOP), *self._marks()]
        names = {path[0]: "Pick up this piece" for path in self._paths.values() if path}
        names = {} if self._is_locked else names
        names |= dict.fromkeys(self._picked, "Put this piece down")
        for cell, moves in self._onward.items():
            names[cell] = f"Play {some_of([*map(self._position.move_name, moves)])}"
        # Every cell keeps its target, so the focus stays, and a quick second click is not lost.
        targets = []
        for key, (r, c) in self._cells.items():
            name = names.get((r, c), f"Row {r + 1}, column {c + 1}: no move")
            targets.append(Target.over(self._placed((r, c)), key, name, idle=(r, c) not in names))
        self._picture.show(scene, targets)
        return scene

    def _placed(self, cell: Cell) -> Any:
        return moved_shape(self._box(cell), BORDER, TOP, self._scale)

    def _marks(self) -> list[Shape]:
        """Draw the selected cells, the cells that can be clicked next, and the moves' values."""
        look, scale = self._look, self._scale
        shapes: list[Shape] = [
            Rect(x + 2, y + 2, width - 4, height - 4, None, PICKED, 4)
            for x, y, width, height, *_ in map(self._placed, self._picked)
        ]
        # Where nearly every free cell is a move, dots would only be clutter.
        free = sum(marks.count(EMPTY) for marks in look.rows)
        dotted = look.surface != "rack" and len(self._onward) < 0.6 * free
        has_room = scale >= 30 and look.surface != "pits"  # a pit shows its own number
        for cell, moves in self._onward.items():
            box, last_click = self._placed(cell), self._is_last_click(moves)
            r, c = self._moves[moves[0]][len(self._picked)]
            x, y = box.x + box.width / 2, box.y + box.height / 2
            if look.surface == "rack":
                y = TOP + (boards.paint(look).margin + r + 0.5) * scale
            if look.surface in ("dice", "page"):
                shapes.append(box._replace(stroke=PICKED, thickness=2, radius=scale / 6))
                if look.surface == "dice":  # nothing else says what a click there does
                    name, x = self._position.move_name(moves[0]), box.x + box.width - 0.63 * scale
                    y = y if look.rows[r][c] == EMPTY else box.y + box.height - 4
                    shapes.append(Rect(x - 32, y - 13, 64, 26, PICKED, radius=13))
                    shapes.append(Text(x, y, name, 19, "#ffffff", bold=True))
            elif last_click and moves[0] in self._badges and has_room:
                # A board is light in any theme, so its badges keep their light-theme colours.
                badge = self._badges[moves[0]]
                shapes += flatten(badge_shapes(badge, x, y, compact=badge.width > scale))
            elif look.rows[r][c] == EMPTY and (dotted or self._picked):
                shapes.append(Circle(x, y, 0.11 * scale, PICKED, "#ffffff", 1.5))
            elif self._picked or (not last_click and len(self._onward) <= 3):
                shapes.append(Circle(x, y, 0.46 * scale, None, PICKED, 3))
        return shapes
