"""Turn the log of a traced search into steps, and find when each node gets its value."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field, replace
from functools import partial
from math import inf
from typing import Any, Literal

from gametree.node import Node
from gametree.position import CHANCE
from gametree.runners.values import BOARD, FUNCTION, is_number, parts, shown
from gametree.tracing import log as events
from gametree.tracing.log import Log
from gametree.tracing.tree import SearchedTree
from gametree.wording import game_value

KEPT_IDLE_STEPS = 40  # how many steps of an endless loop are shown

Kind = Literal["line", "call", "cached", "return", "end", "raise"]


@dataclass(slots=True)
class Step:
    """One statement that has just run, or that is about to make a call."""

    function: int
    node: int  # the node that the running call searches
    caller: int  # the index of the step that made the running call, or -1
    arguments: dict[str, Any]
    kind: Kind = "line"
    time: int = 0  # the index of this step's last event in the log
    line: int = 0
    lit: int = 0  # the node to highlight
    before: dict[str, Any] = field(default_factory=dict)
    variables: dict[str, Any] = field(default_factory=dict)
    moves: tuple[int, ...] = ()  # the nodes that the statement's moves led to
    undoes: str = ""  # "first" or "last" if the statement undoes a move before or after its moves
    branch: str = ""
    detail: Any = None  # what was returned or raised, or the entry of log.calls

    @property
    def changed(self) -> list[str]:
        """The names of the variables that this step created or changed."""
        now, before = self.variables, self.before
        return [name for name in now if name not in before or now[name] != before[name]]


def steps_of(log: Log) -> list[Step]:
    """Group the events of `log` into one step for each statement that ran."""
    steps: list[Step] = []
    running: list[Step] = []  # the statement that each open call is in
    caches: list[int | None] = []  # for each open call: the step count if it is a cache, or None

    def add(kind: Kind, time: int, lit: int, detail: object = None) -> None:
        step = running[-1]
        if step.line:
            steps.append(replace(step, kind=kind, time=time, lit=lit, detail=detail))
        step.before, step.moves, step.undoes, step.branch = step.variables, (), "", ""

    for time, (kind, node, detail) in enumerate(log):
        if kind == events.CALL:
            function, arguments = log.calls[detail]
            caches.append(len(steps) if log.functions[function][0] == events.CACHE else None)
            if caches[-1] is None:
                if running:
                    add("call", time, node, log.calls[detail])
                running.append(Step(function, node, len(steps) - 1 if running else -1, arguments))
        elif kind in (events.RETURN, events.UNWIND) and (earlier := caches.pop()) is not None:
            if running and earlier == len(steps) and kind == events.RETURN:
                add("cached", time, node, detail)
        elif not running:
            continue
        elif kind == events.RETURN:
            step = running[-1]
            _, first, text = log.functions[step.function]
            words = "".join(text[step.line - first :][:1]).split("#")[0]
            has_return = not text or "return" in words or "lambda" in words
            is_implicit_return = detail is None and (bool(step.branch) or not has_return)
            if is_implicit_return:
                add("line", time - 1, step.lit)
            add("end" if is_implicit_return else "return", time, node, detail)
            running.pop()
        elif kind == events.UNWIND:
            running.pop()
            for step in running[-1:]:
                step.line = 0  # the statement that made the call does not finish
        elif kind == events.RAISE:
            add("raise", time, node, detail)
            running[-1].line = 0
        elif kind == events.LINE:
            step = running[-1]
            line, variables = detail
            step.variables = step.variables if variables == step.variables else variables
            step.lit = step.moves[0] if len(step.moves) == 1 and step.undoes != "last" else node
            if line:
                add("line", time, step.lit)
                step.line = line
        elif kind == events.MOVE:
            running[-1].moves += (node,)
            running[-1].undoes = running[-1].undoes and "first"
        elif kind == events.UNDO:
            running[-1].undoes = "last"
        elif kind == events.BRANCH:
            running[-1].branch = detail
    if log.problem and steps and steps[-1].kind != "raise":
        newest = len(log.parents) - 1
        arrival = next((at for at, step in enumerate(steps) if newest in step.moves), 0)
        del steps[arrival + KEPT_IDLE_STEPS :]
    return steps


class Timeline:
    """The steps of a traced search, and what is known about its nodes and variables at each step.

    A `time` is an index into `steps`. The role of a variable is found from the values that it
    holds, and never from its name, so any student's function can be shown.
    """

    def __init__(self, searched: SearchedTree, is_reference: bool, predict: bool) -> None:
        self.log, self.nodes, self.steps = searched.log, searched.nodes, steps_of(searched.log)
        self.is_reference, self.predict = is_reference, predict
        self.number = partial(game_value, self.nodes[0].position)  # formats a value
        self.entered: list[float] = [-1] + [inf] * (len(self.nodes) - 1)  # by Node.index
        self.left: list[float] = [inf] * len(self.nodes)  # when each node gets its value
        self.answered: dict[int, Node] = {}  # by time: the node whose value is returned then
        self._time_nodes(searched)
        # The package's iterative deepening: the steps that begin or end a depth, and its returns.
        timed = [
            (t, s)
            for t, s in enumerate(self.steps)
            if is_reference and "out_of_time" in s.arguments
        ]
        self.depth_steps = [t for t, step in timed if step.caller < 0 and "depth" in step.before]
        self.timed_returns = [t for t, step in timed if step.caller >= 0 and step.kind == "return"]
        on_x_side = all(
            reading.subtree.reading in ("value", "move") for reading in searched.readings
        )
        self._running_values = self._find_running_values() if on_x_side else {}
        self.window_names = self._find_window_names() if on_x_side else {}
        self._hidden_variables = self._find_hidden_variables() if predict else set()

    def _time_nodes(self, searched: SearchedTree) -> None:
        """Fill in `entered`, `left` and `answered`."""
        for time, step in reversed(list(enumerate(self.steps))):
            for reached in step.moves:
                self.entered[self.nodes[reached].index] = time
        times = [step.time for step in self.steps]
        for place, node in reversed(self.nodes.items()):
            if self.entered[node.index] == inf:  # the statement that reached it did not finish
                self.entered[node.index] = len(times)
            if call := searched.answers.by_node[place]:
                time = self.left[node.index] = bisect_left(times, call.time)
                if call.function >= 0:
                    self.answered[time] = node
            elif not self.log.problem:
                below = [self.left[child.index] for child in node.children]
                self.left[node.index] = max([self.entered[node.index], *below])

    def value_at_this_depth(self, node: Node, time: int) -> float | None:
        """Return what a deepening search has returned for `node` at the depth that it is on."""
        if self.predict or not self.timed_returns or time >= self.left[0]:
            return None
        begun = [t for t in self.depth_steps if t <= time and self.steps[t].kind == "call"]
        span = slice(*(bisect_right(self.timed_returns, t) for t in (max(begun, default=0), time)))
        steps = (self.steps[t] for t in self.timed_returns[span])
        return next((s.detail[0] for s in steps if self.nodes[s.node] == node), None)

    def asked(self, time: int) -> Node | None:
        """Return the node whose value predict mode asks for before this step, or None."""
        node = self.answered.get(time) if self.predict else None
        has_value = node and node.value is not None and node.subtree.reading != "move"
        return node if node and has_value and node.size > 1 else None

    def running_value(self, step: Step) -> str:
        """Return the name of the variable that holds this call's best value so far, or ""."""
        return self._running_values.get(self._kind_of_call(step), "")

    def _kind_of_call(self, step: Step) -> tuple[int, bool]:
        return step.function, self.nodes[step.node].position.player == CHANCE

    def _find_running_values(self) -> dict[tuple[int, bool], str]:
        """Find, for each kind of call, the one variable whose value it always returns."""
        found: dict[tuple[int, bool], list[str]] = {}
        for time, node in self.answered.items():
            if node.size > 1 and node.value is not None and time < len(self.steps):
                step = self.steps[time]
                _, first, lines = self.log.functions[step.function]
                words = re.findall(r"\w+", "".join(lines[step.line - first :][:1]))
                names = found.get(kind := self._kind_of_call(step), words)
                found[kind] = [n for n in names if step.variables.get(n) == node.value]
        return {kind: names[0] for kind, names in found.items() if len(set(names)) == 1}

    def _find_window_names(self) -> dict[int, tuple[str, str]]:
        """Find each function's α and β: the two parameters that were passed −∞ and ∞."""
        found = {}
        for function, arguments in reversed(self.log.calls):
            names = {value: name for name, value in arguments.items() if value in (-inf, inf)}
            if len(names) == 2:
                found[function] = names[-inf], names[inf]
        return found

    def _find_hidden_variables(self) -> set[tuple[int, str]]:
        """Find the variables that would reveal an answer in predict mode, as (function, name)."""
        moves = self._find_move_variables()
        nodes = filter(None, map(self.asked, self.answered))
        asked = {size for node in nodes for size in _magnitudes(node.value)}
        return {
            (step.function, name)
            for step in self.steps
            for name, value in step.variables.items()
            if not asked.isdisjoint(_magnitudes(value)) and (step.function, name) not in moves
        }

    def _find_move_variables(self) -> set[tuple[int, str]]:
        """Find the variables that always hold a move. They reveal no value, so they are shown."""
        candidates: dict[int, set[str]] = {}
        for step in self.steps:
            for node in step.moves[:1]:
                move = self.nodes[node].move
                names = {name for name, value in step.variables.items() if value == move}
                candidates[step.function] = candidates.get(step.function, names) & names
        return {
            (function, name)
            for function, names in candidates.items()
            for name in names
            if all(
                self._is_a_move(step, step.variables[name])
                for step in self.steps
                if step.function == function and name in step.variables
            )
        }

    def _is_a_move(self, step: Step, value: Any) -> bool:
        return value in self.nodes[step.node].position.legal_moves()

    def value_text(self, function: int, name: str, value: Any) -> str:
        """Return a variable's value as text, or "?" if it would reveal an answer."""
        is_hidden = (function, name) in self._hidden_variables and _magnitudes(value)
        return "?" if is_hidden else shown(value, self.number)

    def begins_search(self, call: Step) -> bool:
        """Return whether `call` goes to an inner node, from which no move has been tried yet."""
        first = min((self.entered[c.index] for c in self.nodes[call.lit].children), default=inf)
        return first < len(self.steps) and self.steps[int(first)].time > call.time

    def given(self, step: Step) -> dict[str, Any]:
        """Return the arguments of the running call that predict mode may show.

        The call that begins a node's search cannot hold its value. A call for a leaf, or to a
        helper, may hold the best value so far, so it shows only what came from that first call.
        """
        first = step
        while first.caller >= 0 and not self.begins_search(self.steps[first.caller]):
            first = self.steps[first.caller]
        return {
            n: value for n, value in step.arguments.items() if value in first.arguments.values()
        }

    def argument_texts(self, call: Step) -> list[str]:
        """Return the text of each argument that `call` passes, or "?" if it reveals an answer."""
        callee, arguments = call.detail
        is_open, known = self.begins_search(call), [*self.given(call).values()]
        return [
            self.value_text(-1 if is_open or value in known else callee, name, value)
            for name, value in arguments.items()
        ]

    def variable_texts(self, step: Step, names: Any, time: int = -1) -> dict[str, str]:
        """Return the text of each variable in `names`, except for boards and functions.

        Predict mode hides nothing in a call whose node has its value at `time`. In other calls it
        shows what the call was given, and what it is passing on. So a MIN node's α is in view, but
        the β that it has lowered to its own value reads "∞ → ?".
        """
        node = self.nodes[step.node]
        node = node if node.children else node.parent or node  # a leaf holds its parent's α and β
        function = step.function if time < self.left[node.index] else -1
        given, texts = self.given(step) if self.predict else {}, {}
        is_passing = self.predict and step.kind == "call" and self.begins_search(step)
        passed = [*step.detail[1].values()] if is_passing else []
        for name in names:
            if (value := step.variables.get(name, BOARD)) in (BOARD, FUNCTION):
                continue
            is_open = name in given and value in (given[name], *passed)
            texts[name] = self.value_text(-1 if is_open else function, name, value)
            if texts[name] == "?" and is_number(given.get(name)):
                texts[name] = f"{self.number(given[name])} → ?"
        return texts

    def returned(self, time: int) -> str:
        """Return the text of the value that a step returns, or "?" if it is still to be asked."""
        step = self.steps[time]
        is_early = self.predict and self.left[self.nodes[step.lit].index] > time
        return "?" if is_early and _magnitudes(step.detail) else shown(step.detail, self.number)


def _magnitudes(value: Any) -> list[float]:
    """Return the absolute values of the finite numbers in a number, string or container."""
    if is_number(value):
        return [abs(value)] if abs(value) < inf else []
    if isinstance(value, str):
        return [float(digits) for digits in re.findall(r"\d+(?:\.\d+)?", value)]
    inside = value if isinstance(value, set | frozenset) else [*parts(value).values()]
    keys = [*value] if isinstance(value, dict) else []
    return [size for part in (*inside, *keys) for size in _magnitudes(part)]
