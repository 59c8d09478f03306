"""Draw any step of a traced search. The time to draw one does not grow with the search."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from math import inf
from operator import itemgetter
from typing import Any

from gametree.algorithms import memoized_minimax
from gametree.board import Heuristic
from gametree.draw import fitting, layout
from gametree.draw.annotations import TreeState
from gametree.draw.badges import Badge, value_badge
from gametree.draw.cards import Card, search_note
from gametree.draw.descriptions import state
from gametree.draw.diagram import Diagram
from gametree.draw.scene import Rect, Scene
from gametree.draw.windows import Update
from gametree.monte_carlo import mcts
from gametree.node import Node
from gametree.position import Position, require_position
from gametree.runners.values import is_number
from gametree.tracing.convention import (
    convention_of,
    is_reference,
    name_of,
    with_usual_search,
    without_partial,
)
from gametree.tracing.runs import collector_paused, record, record_simulations
from gametree.tree import furthest
from gametree.widgets.front import Target
from gametree.widgets.stepper import narration, panel
from gametree.widgets.stepper.frames import HEIGHT, WIDTH, Frame, Frames, finish_frame
from gametree.widgets.stepper.mcts_replay import SimulationReplay
from gametree.widgets.stepper.steps import Step, Timeline
from gametree.wording import branch_name, side, way_to


class FrameState(TreeState):
    """What the search knows about each node at one step. `Diagram` draws the tree from this."""

    def __init__(
        self, timeline: Timeline, time: int, calls: list[Step], asks: bool, numbered: bool
    ) -> None:
        super().__init__()
        self.timeline, self.asks, self.numbered = timeline, asks, numbered
        self.time = time - 1 if asks else time  # a question comes before its step
        active = timeline.answered.get(time) or timeline.nodes[calls[-1].lit if calls else 0]
        self.active: Node = active
        self._path = {node.index for node in active.path}
        self.calls = calls
        self._calls = [(timeline.nodes[step.node], step) for step in reversed(calls)]
        if active.source is not None and timeline.left[active.index] - 1 <= time:
            self.link = (active.index, active.source)

    def focus(self) -> tuple[Node, Node]:
        """Return the parent of the lowest row to draw, and the node that the row must include.

        This chooses what to show of a tree that is too big to draw whole.
        """
        node = self.active
        if tried := [child for child in node.children if self.reached(child)]:
            return node, tried[-1]
        return node.parent or node, node

    def reached(self, node: Node) -> bool:
        return self.timeline.entered[node.index] <= self.time

    def finished(self, node: Node) -> bool:
        return self.timeline.left[node.index] <= self.time

    def shows_skipped(self, node: Node) -> bool:
        # The package's alpha-beta breaks out of its loop one line before it returns.
        early = 1 if self.timeline.is_reference else 0
        return self.timeline.left[node.index] - early <= self.time

    def on_stack(self, node: Node) -> bool:
        return node.index in self._path

    def badge(self, node: Node) -> Badge | None:
        returned = self.timeline.value_at_this_depth(node, self.time)
        if returned is not None and not (self.finished(node) and returned == node.value):
            return Badge(self.timeline.number(returned), "returned")
        if self.finished(node):
            return value_badge(node)
        if self.timeline.predict:
            return Badge("?", "question") if self.asks and node == self.active else None
        for about, step in self._calls:
            value = step.variables.get(self.timeline.running_value(step))
            if about == node and (is_number(value) or isinstance(value, tuple)):
                return Badge(self.timeline.number(value), "so far")
        return None

    def note(self, card: Card) -> str:
        node = card.node
        if node is None or not self.finished(node):
            return ""
        return (
            f"#{node.index}" if self.numbered and node.size > 1 else search_note(node) or card.note
        )

    def has_made(self, node: Node, update: Update) -> bool:
        if (child := update.child) is None:
            return True
        if self.timeline.predict and not self.finished(node):
            return False  # it would give the node's value away
        names = self.timeline.window_names
        held = (
            tuple(map(step.variables.get, names.get(step.function, ())))
            for about, step in self._calls
            if about == node
        )
        has_gone_on = any(self.reached(c) for c in node.children if c.index > child.index)
        return self.finished(child) and (
            has_gone_on or self.shows_skipped(node) or update[:2] in held
        )

    def margin(self, depth: int) -> tuple[str, ...]:
        for about, step in self._calls:
            if about.depth == depth and (names := self.timeline.window_names.get(step.function)):
                held = self.timeline.variable_texts(step, names, self.time).values()
                return tuple(f"{letter} = {text}" for letter, text in zip("αβ", held, strict=False))
        return ()


ROOM = layout.Room(WIDTH - panel.WIDTH - 8, HEIGHT, HEIGHT)


def frames_of(
    position: Position,
    function: Callable[..., Any] | None,
    depth: int | None,
    heuristic: Heuristic | None,
    predict: bool,
    options: dict[str, Any],
) -> Frames:
    """Run and record `function` on `position`. The arguments are those of `step_through`."""
    position = require_position(position)
    if function is None:
        return with_usual_search(
            position, lambda search: Replay(position, search, depth, heuristic, predict, options)
        )
    if without_partial(function) is not mcts:
        return Replay(position, function, depth, heuristic, predict, options)
    if predict:
        raise ValueError("predict asks for backed-up values, and mcts has none. Leave out predict.")
    convention = convention_of(function, position, depth, heuristic, options)
    return SimulationReplay(*record_simulations(function, convention, position))


class Replay:
    """The `Frames` of a depth-first search, with one frame for each line that it runs."""

    step_over_means = "Finish everything below the highlighted node"

    def __init__(
        self,
        position: Position,
        function: Callable[..., Any],
        depth: int | None,
        heuristic: Heuristic | None,
        predict: bool,
        options: dict[str, Any],
    ) -> None:
        convention = convention_of(function, position, depth, heuristic, options)
        self.name, self.is_reference = name_of(function), is_reference(function)
        self.predict = predict
        prune_ties = {**getattr(function, "keywords", {}), **options}.get("prune_ties", True)
        with collector_paused():
            searched, self.tree = record(function, convention, position, lines=True)
            self.timeline = timeline = Timeline(searched, self.is_reference, predict)
            self.by_index = nodes = list(timeline.nodes.values())
            self.listings = [
                panel.pseudocode(*source, nodes, prune_ties=prune_ties, limited=depth is not None)
                if self.is_reference
                else panel.source_rows(*source)
                for source in searched.log.functions
            ]
            self._rows = [{row.line: row for row in rows} for rows in self.listings]
            self.frames = self._choose_frames()
            self._questions = [index for index, (_, asks) in enumerate(self.frames) if asks]
            self.stops: Mapping[str, Sequence[int]] = {  # by pace
                "line": range(len(self.frames)),
                "node": self._node_stops(),
            }
        self.title = panel.title_of(self.name) if self.is_reference else self.name
        # The contents of the table are known only for the package's own memoized search.
        self._has_table = without_partial(function) is memoized_minimax
        self._numbered = self._has_table or any(node.source is not None for node in nodes)
        stored = [n for n in nodes if self._has_table and n.size > 1 and n.value is not None]
        self.stored = sorted(stored, key=lambda node: timeline.left[node.index])
        self.stored_at = [timeline.left[node.index] - 1 for node in self.stored]
        self.has_notes = self._numbered or any(map(search_note, nodes[: layout.MAX_WHOLE]))
        self._whole = fitting.fit(
            self.tree.root, ROOM, notes=self.has_notes, smallest=fitting.SCREEN_TEXT
        )
        # A frame that is no taller than it needs to be can be shown larger.
        self._height: float = HEIGHT
        if self._whole and self.is_reference and not self._has_table:
            run = [self.listings[function] for function in {s.function for s in timeline.steps}]
            if len(run) == 1:
                self._height = min(HEIGHT, panel.height_of(run[0], len(self._whole.rows)))
        self._focus = lru_cache(maxsize=64)(
            lambda node, keep: layout.focus(node.path, ROOM, keep=keep)
        )

    def _choose_frames(self) -> list[tuple[int, bool]]:
        """Return, for each frame, its step and whether it asks for that step's value."""
        frames, steps = [(-1, False)], self.timeline.steps
        for time, step in enumerate(steps):
            if self.is_reference and step.line not in self._rows[step.function]:
                continue  # bookkeeping that the pseudocode leaves out
            if self.timeline.asked(time):
                frames.append((time, True))
            frames.append((time, False))
        if self.tree.problem or len(frames) == 1:
            frames.append((len(steps), False))
        return frames

    def _node_stops(self) -> list[int]:
        """Return the frames at which a node is reached, cuts off or gets its value."""
        timeline, stops = self.timeline, {0, len(self) - 1, *self._questions}
        stops.update(question + 1 for question in self._questions)
        stops.update(map(self._frame_at, [*timeline.depth_steps, *timeline.timed_returns]))
        for node in self.by_index:
            reached, left = timeline.entered[node.index], timeline.left[node.index]
            # A leaf that is answered at once needs no stop of its own for being reached.
            if node.size > 1 or left == inf or node.visits > 1:
                stops.add(self._frame_at(reached))
            stops.add(self._frame_at(left))
            if node.pruned and self.is_reference:
                stops.add(self._frame_at(left - 1))
        return sorted(stops)

    def _frame_at(self, time: float) -> int:
        """Return the first frame that shows what happened at `time`."""
        return min(self.frame_before(time) + 1, len(self) - 1)

    def frame_before(self, time: float) -> int:
        """Return the last frame that shows nothing of what happened at `time`."""
        return bisect_left(self.frames, time, key=itemgetter(0)) - 1

    def __len__(self) -> int:
        return len(self.frames)

    def asked(self, index: int) -> Node | None:
        """Return the node whose value this frame asks for, or None."""
        time, asks = self.frames[index]
        return self.timeline.asked(time) if asks else None

    def step_over(self, index: int) -> int:
        """Return the frame at which the highlighted node gets its value.

        If the node has its value already, return the frame at which its next sibling gets one.
        After the last sibling, that is the parent. Never go past a question.
        """
        if self.asked(index):
            return index + 1
        known = self.state(index)
        nodes = [n for above in known.active.path[:-1] for n in above.children]
        ends = [self.timeline.left[n.index] for n in nodes if not known.finished(n)]
        done = self._frame_at(min([*ends, self.timeline.left[0]]))
        question = self._questions[bisect_right(self._questions, index) :][:1]
        return min([max(done, index + 1), *question, len(self) - 1])

    def _step(self, time: int) -> Step | None:
        steps = self.timeline.steps
        return steps[min(time, len(steps) - 1)] if steps and time >= 0 else None

    def state(self, index: int) -> FrameState:
        """Return what the search knows at this frame."""
        time, asks = self.frames[index]
        step = self._step(time)
        calls = []
        while step:
            calls.append(step)
            step = self._step(step.caller)
        return FrameState(self.timeline, time, calls[::-1], asks, self._numbered)

    def _layout(self, known: FrameState) -> layout.Layout:
        return self._whole or self._focus(*known.focus())

    def frame(self, index: int) -> Frame:
        """Draw the tree and the panel at this frame."""
        known = self.state(index)
        diagram = Diagram(self._layout(known), known, width=ROOM.width)
        scene = diagram.scene(with_legend=False)
        scene.width, scene.height = WIDTH, max(self._height, scene.height)
        targets = [*self._targets(diagram, known), *self._add_panel(scene, known, diagram)]
        scene.height += 4  # leave room for the arrow to the table
        return finish_frame(scene, diagram.used, index, self.sentence(index), targets)

    def _targets(self, diagram: Diagram, known: FrameState) -> Iterator[Target]:
        """Yield a click target for each node, and for the note under each transposition.

        A pruned node has one too, or the mouse pointer would give the pruning away.
        """
        for place, (card, moves) in enumerate(diagram.paths().items()):
            box = diagram.boxes[card]
            if (node := card.node) is None:
                if card.position is not None:
                    above = furthest(self.tree.root, moves)
                    step = self._frame_at(self.timeline.left[above.index] - 1)
                    yield Target.over(box, f"{step} card {place}", f"Go to {card.label or 'node'}")
                continue
            step = self._frame_at(self.timeline.entered[node.index])
            yield Target.over(box, f"{step} {node.index}", f"Go to {way_to(node)}")
            if node.source is not None and known.finished(node) and diagram.layout.notes:
                x, y = diagram.anchors[node.index]
                yield self._entry_target(
                    node.source, f"hit {node.index}", Rect(x - 26, y - 18, 52, 18)
                )

    def _entry_target(self, index: int, key: str, box: Rect) -> Target:
        """Return a click target that goes to the step at which node `index` is solved."""
        returned = self.timeline.left[index]
        # The package's search stores an entry one line before it returns.
        step = self._frame_at(returned - 1 if self._has_table else returned)
        return Target.over(box, f"{step} {key}", f"Go to where #{index} is solved")

    def _add_panel(self, scene: Scene, known: FrameState, diagram: Diagram) -> list[Target]:
        """Add the code, the call stack and the table to `scene`. Return the table's targets."""
        calls = known.calls
        left = WIDTH - panel.WIDTH
        bottom = HEIGHT - panel.TABLE_HEIGHT - 12 if self._has_table else HEIGHT
        if not self.timeline.steps:
            return []
        function = (calls or self.timeline.steps[:1])[-1].function
        line = calls[-1].line if calls else -1
        room = bottom - (50 if self.is_reference else 150)
        shapes, top = panel.code(left, self.listings[function], line, room)
        scene.items += shapes + panel.stack(
            left,
            top,
            bottom,
            [self._stack_row(step, known.time) for step in calls[-20:]],
            len(calls),
        )
        if self._has_table:
            total = bisect_right(self.stored_at, known.time)
            entries = self.stored[max(0, total - panel.TABLE_ENTRIES) : total]
            hit = known.link[1] if known.link else None
            if hit is not None and self.by_index[hit] not in entries[-2:]:
                entries = [*(n for n in entries if n.index != hit), self.by_index[hit]]
            if self.predict:  # an entry would give its value away before the question
                entries = [node for node in entries if known.finished(node)]
            # If the node that was solved first is not drawn, point to its table entry instead.
            start = (
                diagram.anchors.get(known.link[0])
                if known.link and hit not in diagram.anchors
                else None
            )
            items, boxes = panel.table(left, bottom, total, entries, hit, start)
            scene.items += items
            return [self._entry_target(index, "entry", box) for index, box in boxes.items()]
        return []

    def _stack_row(self, step: Step, time: int) -> tuple[str, list[str]]:
        """Return a call's label (its move, or a helper function's name) and its variables."""
        timeline, caller = self.timeline, self._step(step.caller)
        node = timeline.nodes[step.node]
        who, names = branch_name(node).removesuffix(" branch"), ["best_value", "average"]
        if self.is_reference:
            mover = side(node.position).replace("Player ", "P")
            who += f": {mover if node.position.legal_moves() else 'over'}"
        else:
            if caller and caller.node == step.node:
                who = timeline.log.functions[step.function][0]
            first = [*step.arguments, timeline.running_value(step)]
            window = timeline.window_names.get(step.function, ())  # α and β go last
            names = sorted([*first, *step.changed, *step.variables], key=lambda n: n in window)
        return who, [
            f"{name} = {text}" for name, text in timeline.variable_texts(step, names, time).items()
        ]

    def summaries(self, index: int) -> dict[str, str]:
        """Return the sentence for a leaf at the "node" pace, which skips the move to the leaf."""
        time, asks = self.frames[index]
        node = None if asks else self.timeline.answered.get(time)
        if node is None or node.parent is None or node.size > 1:
            return {}
        return {"node": f"{narration.arrival(node)} {self.sentence(index)}"}

    def sentence(self, index: int) -> str:
        """Return the sentence that explains this frame."""
        (time, _), timeline = self.frames[index], self.timeline
        if time < 0:
            return f"The start: {state(self.tree.root.position)}. What is this position worth?"
        if time >= len(timeline.steps):
            return self.tree.problem or f"{self.name} ran no Python lines that could be shown."
        if node := self.asked(index):
            drawn = {card.node for row in self._layout(self.state(index)).rows for card in row}
            return narration.question(timeline, time, not drawn.issuperset(node.children))
        if self.is_reference:
            step = timeline.steps[time]
            role = self._rows[step.function][step.line].role
            sentence = narration.describe_reference_step(role, timeline, time)
        else:
            sentence = narration.describe_student_step(timeline, time)
        answered = timeline.asked(time)
        return sentence + narration.calculation(answered) if answered else sentence
