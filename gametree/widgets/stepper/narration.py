"""The sentence that explains each step of a search."""

from collections.abc import Callable
from math import inf
from typing import Any

from gametree.backup import SEATS, UNKNOWN, back_up
from gametree.draw.cards import search_note
from gametree.draw.descriptions import state
from gametree.draw.number_text import value_text
from gametree.games.drills import backed_up
from gametree.node import Node, same_value
from gametree.position import CHANCE, Move, O, X
from gametree.runners.values import brief
from gametree.tree import best_children
from gametree.widgets.base import some_of
from gametree.widgets.stepper.steps import Timeline
from gametree.wording import branch_name, count, game_value, listed, move_name, probability, side

_BRANCHES = {
    "true": "The condition is true.",
    "false": "The condition is false.",
    "case": "This case matches.",
    "no item": "The loop has no more items.",
}


def question(timeline: Timeline, time: int, is_folded: bool) -> str:
    """Return the question that predict mode asks before this step backs a value up.

    If the picture `is_folded`, so that it lacks a child, the question lists the children's values.
    """
    node, step = timeline.answered[time], timeline.steps[time]
    is_negated = node.subtree.reading == "turned"
    whose = f", from {node.position.look().sides[0]}'s side" if is_negated else ""
    given = timeline.given(step)
    ends = [
        timeline.number(given[n])
        for n in timeline.window_names.get(step.function, ())
        if n in given
    ]
    window = ", which was called with α = {} and β = {}".format(*ends) if len(ends) == 2 else ""
    if node.position.player == CHANCE:
        done = "Every outcome of the highlighted node has been tried"
    else:
        done = f"{side(node.position)} has finished the highlighted node{window}"
    if is_folded:
        odds = node.position.chances() if node.position.player == CHANCE else {}
        values = [
            (f"{probability(odds[c.move])}: " if odds else "") + value_text(c)
            for c in node.children
        ]
        done += f". Its children are worth {'; '.join(values) if odds else listed(values)}"
    return f"{done}. Which value is backed up{whose}?"


def calculation(node: Node) -> str:
    """Return the sentence that gets a node's value from its children's, if they do give it."""
    position, values = node.position, [child.value for child in node.children]
    if position.player in SEATS or node.bound == "?" or None in values or len(values) < 2:
        return ""
    if position.player == CHANCE:
        by_move = {child.move: child.value for child in node.children}
        if len(values) != len(moves := position.legal_moves()) or {*moves} != {*by_move}:
            return ""
        values = [by_move[move] for move in moves]
    is_right = same_value(back_up(position, values), node.value)
    name = "The weighted sum is" if position.player == CHANCE else "It comes from"
    return f" {name} {backed_up(node)}." if is_right else ""


def describe_student_step(timeline: Timeline, time: int) -> str:
    """Describe a step of any function, using only the facts that the log recorded."""
    step, functions = timeline.steps[time], timeline.log.functions
    said, name = [], functions[step.function][0]
    if moves := [timeline.nodes[node] for node in step.moves]:
        movers = {_who_tries(node.parent) for node in moves if node.parent}
        names = "; ".join(map(branch_name, moves[:4]))
        if len(moves) > 4:
            names += "; …"
        said.append(f"{movers.pop()} tries {names}." if len(movers) == 1 else f"It tries {names}.")
    if step.undoes and len(moves) > 1:
        said.append("It also takes moves back.")
    elif step.undoes == "last":
        said.append("The move is taken back.")
    elif step.undoes:
        said.insert(0, "A move is taken back.")
    if step.kind == "raise":
        said.append(f"This line raises {step.detail}")
    elif step.kind == "call":
        callee, given = step.detail[0], ", ".join(timeline.argument_texts(step))
        said.append(f"Call {functions[callee][0]}({given}), and wait for its answer.")
    elif step.kind == "cached":
        said.append(f"The cache returns {timeline.returned(time)}, so the function is not run.")
    elif step.kind == "end":
        said.append(f"{name} reaches its end with no return, so it gives None.")
    elif step.kind == "return":
        said.append(f"{name} returns {timeline.returned(time)}.")
        said += _remarks(timeline.answered[time]) if time in timeline.answered else []
    else:
        changes = list(timeline.variable_texts(step, step.changed).items())[:3]
        news = [
            f"{n} changes" if text.endswith("?") else f"{n} is now {text}" for n, text in changes
        ]
        if step.branch in _BRANCHES:
            said.append(_BRANCHES[step.branch])
        if news:
            said.append(", and ".join(news) + ".")
    return " ".join(said) or ("The loop goes on." if step.branch else "This line runs.")


def _who_tries(node: Node) -> str:
    return "It" if node.position.player == CHANCE else side(node.position)


def arrival(node: Node) -> str:
    """Describe the move or the chance outcome that leads to `node`."""
    assert node.parent is not None
    if node.parent.position.player == CHANCE:
        return f"Suppose that the outcome is {branch_name(node)}."
    return f"{side(node.parent.position)} tries {branch_name(node)}."


def _remarks(node: Node) -> list[str]:
    """Explain the value that was returned for `node`, unless it is simply the exact value."""
    position, reading = node.position, node.subtree.reading
    if reading == "move":
        return [f"That is a move: {move_name(position, node.subtree.choice)}."]
    if node.value is None or reading == "as returned":
        return []
    said, (first, second) = [], position.look().sides
    if reading == "turned":
        said.append(
            f"That is from {second}'s side. For {first} it is {game_value(position, node.value)}."
        )
    if node.source is not None:
        said.append(f"It has not searched again: this is the board of node #{node.source}.")
    elif search_note(node):
        said.append("It has tried no move on this board.")
    elif node.bound == "?" and node.size > 1:
        said.append("The boards that it looked at do not prove that value.")
    elif node.bound == "?":
        scorer = (
            "the heuristic's"
            if node.estimated
            else f"the game's, {game_value(position, position.score())}"
        )
        said.append(f"That score is not {scorer}.")
    elif node.bound != "=":
        said.append(f"That is only a bound: {value_text(node)}.")
    return said


def describe_reference_step(role: str, timeline: Timeline, time: int) -> str:
    """Describe a step of one of the package's searches. `role` is from `panel.PSEUDOCODE`."""
    steps, hides_values, number = timeline.steps, timeline.predict, timeline.number
    step, following = steps[time], steps[min(time + 1, len(steps) - 1)]
    node, names = timeline.nodes[step.node], step.variables
    player, opponent = side(node.position), side(node.position, opponent=True)
    maximizing = node.position.player == X
    value, best, alpha, beta, average = (
        number(names.get(name) or 0) for name in ("value", "best_value", "alpha", "beta", "average")
    )
    is_chance = node.position.player == CHANCE
    if sentence := _describe_player_step(role, timeline, time):
        return sentence
    match role:
        case "limit?" if node.position.legal_moves():
            return (
                f"A new call, with {player} to move and {count(names['depth'], 'move')} to look "
                "ahead."
            )
        case "limit?":
            return "The game is over."
        case "over?" if "noisy_moves" in names and node.position.legal_moves():
            return "The game is not over."
        case "over?" if not node.position.legal_moves() and node.position.look().is_textbook:
            return "This is a leaf, so the game is over."
        case "over?" if not node.position.legal_moves():
            return f"The game is over: {state(node.position)}."
        case "over?" if node.size == 1 and node.source is None and node.estimated:
            return "The game goes on, but this is the depth limit."
        case "over?" if is_chance:
            return "A new call, at a chance node. The game is not over."
        case "over?":
            return f"A new call, with {player} to move. The game is not over."
        case "score" if node.estimated:
            return f"The evaluation function scores this board {number(step.detail)}. Return that."
        case "score":
            return f"Return its utility, {number(step.detail)}."
        case "known?" if following.kind != "return":
            return "This position is not in the transposition table yet, so it must be searched."
        case "known?" if node.source is None:
            return "This position is in the transposition table, from an earlier run."
        case "known?":
            return (
                "This position is in the transposition table: it was solved at node "
                f"#{node.source}."
            )
        case "hit":
            return f"Return {number(step.detail)} from the table. Nothing below is searched again."
        case "start":
            aim = "largest" if maximizing else "smallest"
            return f"{player} wants the {aim} value, so best_value starts at {best}."
        case "none":
            return f"{player} wants the largest payoff for itself, and has not tried a move yet."
        case "chance?" if is_chance:
            return "Nobody chooses here, so the value is the average of the outcomes."
        case "chance?":
            return f"This is not a chance node: {player} chooses."
        case "zero":
            return "The average is a sum, which starts at 0."
        case "loop" if is_chance and following.moves:
            outcome = timeline.nodes[following.lit]
            odds = probability(node.position.chances()[outcome.move])
            return f"The next outcome is {branch_name(outcome)}, with probability {odds}."
        case "loop" if is_chance:
            return "Every outcome is counted."
        case "add":
            odds = probability(node.position.chances()[_last_tried(timeline, time).move])
            term = f"{odds} × {f'({value})' if '−' in value else value}"
            return (
                f"Add {term} to the average."
                if hides_values
                else f"Add {term}. That makes {average}."
            )
        case "better?" if names["best_value"] is None:
            return f"This is the first move, so it is the best that {player} has seen."
        case "better?" if hides_values:
            return (
                f"{player} compares its own payoff in {value} with its payoff in the best result "
                "so far."
            )
        case "better?":
            new, old = (names[n][SEATS[node.position.player]] for n in ("value", "best_value"))
            verdict = "more than" if new > old else "no more than"
            return (
                f"{player} looks only at its own payoff: {number(new)} is {verdict} {number(old)}."
            )
        case "take":
            return f"{player} keeps {'the better of the two' if hides_values else value}."
        case "loop" if following.moves:
            return f"The next move for {player} is {branch_name(timeline.nodes[following.lit])}."
        case "loop":
            return f"{player} has tried every move."
        case "try":
            return arrival(timeline.nodes[step.lit])
        case "recurse" if step.kind == "call":
            turn = _next_turn(timeline.nodes[step.lit])
            return f"What is this worth{turn}? A recursive call finds out."
        case "recurse":
            child = timeline.nodes[step.lit]
            name = branch_name(child)
            if is_chance and name.isdigit():
                name = f"the outcome {name}"
            return f"The answer comes back: {name} is worth {value_text(child)}."
        case "undo":
            return "Take the move back."
        case "turn":
            return (
                f"It is {player}'s choice, so keep the {'larger' if maximizing else 'smaller'} "
                "value."
            )
        case "max" | "min" if hides_values:
            return f"{player} compares {value} with the best so far."
        case "max" | "min" if "best_value" in step.changed:
            return f"{value} is better for {player}, so best_value is now {best}."
        case "max" | "min":
            return f"{value} is no better for {player}, so best_value stays {best}."
        case "alpha" | "beta" if hides_values:
            return f"{'α' if maximizing else 'β'} holds the best value that {player} is sure of."
        case "alpha":
            change = "rises to" if step.changed else "stays"
            return f"α {change} {alpha}: {player} is sure of at least that much."
        case "beta":
            change = "falls to" if step.changed else "stays"
            return f"β {change} {beta}: {player} can keep the value at or below that."
        case "cut?":
            low, high = (
                letter if text.endswith("?") else f"{letter} = {text}"
                for letter, text in zip(
                    "αβ", timeline.variable_texts(step, ("alpha", "beta")).values(), strict=True
                )
            )
            if names["alpha"] < names["beta"]:
                return f"{low} is below {high}, so this node may still matter."
            return f"{low} {'equals' if names['alpha'] == names['beta'] else 'is above'} {high}."
        case "cut" if not node.pruned:
            return "That was the last move here, so there is nothing left to skip."
        case "cut":
            here, elsewhere = (alpha, beta) if maximizing else (beta, alpha)
            gets = f"{player} can get {here} or {'more' if maximizing else 'less'} here, but "
            reason = f"{opponent} already has {elsewhere} higher up"
            rest = f"skip {count(len(node.pruned), 'move')}"
            if not hides_values:
                reason = gets + reason
            return f"Cut-off: {reason} and gains nothing by coming here; {rest}."
        case "store":
            stored = "the value" if hides_values else best
            return f"Store {stored} in the table, as node #{node.index}."
    return _result(node, average if is_chance else best)


def _describe_player_step(role: str, timeline: Timeline, time: int) -> str:
    """Describe a step that concerns a depth, a table of bounds, a clock or noisy moves.

    Return "" for any other step.
    """
    steps, number = timeline.steps, timeline.number
    step, following = steps[time], steps[min(time + 1, len(steps) - 1)]
    node, names = timeline.nodes[step.node], step.variables
    player, is_taken = side(node.position), following.line == step.line + 1
    best, lower, upper = (
        "the value" if timeline.predict else number(names.get(name) or 0)
        for name in ("best_value", "lower", "upper")
    )
    # A deepening search comes back to a node, and the tree has only its last finished answer.
    is_timed = "out_of_time" in names
    match role:
        case "limit?" if names["depth"] == 0 and node.position.legal_moves():
            return "The game goes on, but this is the depth limit."
        case "estimate":
            score = step.detail[0] if is_timed else step.detail
            return f"The evaluation function scores this board {number(score)}. Return that."
        case "look up" if (names["lower"], names["upper"]) == UNKNOWN:
            return (
                f"The transposition table has no entry for this position at depth {names['depth']}."
            )
        case "look up":
            source = "" if node.source is None else f", from node #{node.source}"
            return (
                "The transposition table says that the value is "
                f"{_range_text(names, number)}{source}."
            )
        case "lower?" if is_taken and names["lower"] == names["upper"]:
            return "The two bounds are equal, so the value is exact."
        case "lower?" if is_taken:
            return "The lower bound is at least β, so the exact value does not matter."
        case "lower?":
            return "The value is not known exactly, and it may be below β."
        case "upper?" if is_taken:
            return "The upper bound is at most α, so the exact value does not matter."
        case "upper?":
            return "The value may be above α, so this position must be searched."
        case "above?" if is_taken:
            return "best_value is above this call's original α, so it is a lower bound."
        case "above?":
            return "best_value is not above this call's original α, so the true value may be lower."
        case "below?" if is_taken:
            return "best_value is below this call's original β, so it is an upper bound."
        case "below?":
            return (
                "best_value is not below this call's original β, so the true value may be higher."
            )
        case "lower" | "upper":
            return f"The {role} bound is now {lower if role == 'lower' else upper}."
        case "store bounds" if timeline.predict:
            return f"Store the bounds for depth {names['depth']}."
        case "store bounds":
            return (
                f"Store for depth {names['depth']} that the value is {_range_text(names, number)}."
            )
        case "fallback":
            return "Keep some legal move ready, in case no search finishes in time."
        case "deepen" if "depth" in step.changed:
            return f"Start again from the root, with depth {names['depth']}."
        case "deepen":
            return "That was the last depth that was asked for."
        case "search" if step.kind == "call":
            return f"Search to depth {names['depth']}."
        case "search":
            move = move_name(node.position, _move(node, names["chosen"]))
            return f"Depth {names['depth']} is finished, and its best move is {move}."
        case "timeout":
            return f"Depth {names['depth']} is not finished, so its results are not used."
        case "choose":
            return f"Done: {player} plays {move_name(node.position, node.subtree.choice)}."
        case "clock?":
            return "Time has run out." if is_taken else "There is still time."
        case "give up":
            return "Leave all the unfinished calls at once."
        case "improves?":
            return f"This move is {'better' if is_taken else 'no better'} for {player}."
        case "keep":
            return f"{player} keeps this move, and {best} as best_value."
        case "recurse" if is_timed and step.kind != "call" and not timeline.predict:
            return f"The answer comes back: {number(names['value'])}."
        case "cut" if is_timed:
            return f"Cut-off: {player} need not try any other move here."
        case "return" if is_timed:
            return f"Return {number(step.detail[0])} and the move that gave it."
        case "stand" if not node.position.legal_moves():
            return f"The evaluation function scores this board {best}."
        case "stand":
            return (
                f"{player} may make no move and keep the heuristic's score, so best_value starts "
                f"at {best}."
            )
        case "noisy" if following.kind != "return":
            move = move_name(node.position, _move(node, names["move"]))
            return f"The next noisy move for {player} is {move}."
        case "noisy":
            return "No noisy move is left." if node.size > 1 else "This position is quiet."
    return ""


def _move(node: Node, logged: object) -> Move:
    """Return the legal move at `node` that the log holds in a shortened form."""
    return next(move for move in node.position.legal_moves() if brief(move) == logged)


def _range_text(names: dict[str, Any], number: Callable[[Any], str]) -> str:
    """Return what the variables `lower` and `upper` say of a value, such as "at least 3"."""
    lower, upper = names["lower"], names["upper"]
    if lower == upper:
        return f"exactly {number(lower)}"
    ends = [
        f"at least {number(lower)}" if lower > -inf else "",
        f"at most {number(upper)}" if upper < inf else "",
    ]
    return " and ".join(filter(None, ends))


def _last_tried(timeline: Timeline, time: int) -> Node:
    """Return the child whose value came back to the current call most recently."""
    children = timeline.nodes[timeline.steps[time].node].children
    return [child for child in children if timeline.left[child.index] < time][-1]


def _next_turn(node: Node) -> str:
    """Return the phrase that says who moves at `node`, such as " with O to move"."""
    position, before = node.position, node.parent.position.player if node.parent else ""
    is_usual = {position.player, before} == {X, O} and not position.look().is_textbook
    if not position.legal_moves() and not is_usual:
        return ""
    if position.player == CHANCE:
        return ", with chance to decide"
    again = " again" if position.player == before else ""
    return f" with {side(position)} to move{again}"


def _result(node: Node, best: str) -> str:
    """Describe the return from the call that searched `node`."""
    if node.bound == "?":  # the value depends on table entries from an earlier run
        return f"Return {best}."
    if node.bound != "=":
        return f"Return {best}. It is only a bound: the true value is {value_text(node)}."
    kind = "estimate" if node.estimated else "value"
    if node.parent:
        return f"Return {best}: that is this node's {kind}, and it goes up to the caller."
    moves = [*map(branch_name, best_children(node))]
    advice = f" {side(node.position)} gets it with {some_of(moves)}." if moves else ""
    return f"Done: the {kind} is {best}.{advice}"
