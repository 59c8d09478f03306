"""What an expression might have been meant to be: each as a kind of edit, and its new text."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence, Set
from difflib import get_close_matches
from typing import Any

from gametree.board import Board

Rewrites = Iterator[tuple[str, str]]

INF = "1e999"  # needs no import
NUMBER = r"-?(\d[\d.e+]*|float\('[-+]?inf\w*'\)|(\w+\.)?(inf|INF\w*|maxsize))"
# The first of each is the opposite.
_OPERATORS: dict[type, Sequence[str]] = {
    ast.Lt: (">", "<=", ">=", "=="), ast.LtE: (">=", "<", ">", "=="),
    ast.Gt: ("<", ">=", "<=", "=="), ast.GtE: ("<=", ">", "<", "=="),
    ast.Eq: ("!=", "<=", ">="), ast.NotEq: ("==",),
    ast.In: ("not in",), ast.NotIn: ("in",), ast.Is: ("is not", "=="), ast.IsNot: ("is", "!="),
    ast.Add: ("-", "*"), ast.Sub: ("+",), ast.Mult: ("+", "/", "**"), ast.Div: ("//", "*"),
    ast.FloorDiv: ("/", "%"), ast.Mod: ("//",), ast.Pow: ("*",),
}  # fmt: skip
_OPPOSITES = {"min": "max", "argmin": "argmax", "any": "all", "X": "O"}
_OPPOSITES |= {opposite: word for word, opposite in _OPPOSITES.items()}
_CONFUSED = (
    {"is_over", "is_tie"}, {"sum", "len", "max", "min"}, {"keys", "values", "items"},
    {"log", "log2", "log10"}, {"append", "extend"}, {"list", "sorted", "reversed", "set"},
    {"grid", "position", "player"},
)  # fmt: skip
_ON_BOARDS = ("legal_moves", "try_move", "is_over", "grid", "score", "copy", "position")
_BOARD_WORDS = [word for word in dir(Board) if word[0] != "_" and word != "snapshot"]


class Scope:
    """The words that a function uses, from which its edits are made."""

    def __init__(self, top: ast.stmt, helpers: Mapping[str, bool], words: Set[str]) -> None:
        """`helpers` are the student's functions, each with whether it has a loop.

        `words` are all the names in the student's code.
        """
        self.top, self.helpers, nodes = top, helpers, list(ast.walk(top))
        self.words = sorted({*words, *_BOARD_WORDS})
        attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        stored = [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
        self.parameters = [n.arg for n in nodes if isinstance(n, ast.arg) and n.arg != "self"]
        self.locals = _once([*self.parameters, *stored])
        called = {_callee(node) for node in nodes} | {ast.unparse(a.value) for a in attributes}
        used = [n.id for n in nodes if isinstance(n, ast.Name) and n.id not in called]
        constants = [word for word in self.words if word.isupper() and len(word) > 1]
        self.names = _once([*self.locals, *(n for n in used if n not in _OPPOSITES), *constants])
        self.attributes = _once([node.attr for node in attributes])
        self.values = _once([repr(n.value) for n in nodes if isinstance(n, ast.Constant)])
        self.boards = _once([ast.unparse(a.value) for a in attributes if a.attr in _ON_BOARDS])
        self.entries = _once([ast.unparse(n) for n in nodes if isinstance(n, ast.Subscript)])
        turns = [f"{board}.player" for board in self.boards[:1]]
        self.players = [*(name for name in self.parameters if name not in self.boards), *turns]
        self.starts = [f"-{INF} if {player} in ('X', True) else {INF}" for player in self.players]

    def is_own(self, call: ast.AST) -> bool:
        return _callee(call) in self.helpers


def _callee(call: ast.AST) -> str:
    return ast.unparse(call.func).split(".")[-1] if isinstance(call, ast.Call) else ""


def _once(words: list[str]) -> list[str]:
    return list(dict.fromkeys(words))


def rewrites(scope: Scope, parent: ast.AST, node: ast.expr, text: str) -> Rewrites:
    is_called = isinstance(parent, ast.Call) and node is parent.func
    if isinstance(node, ast.Name | ast.Attribute):
        yield from _of_name(scope, node, text)
    if is_called or isinstance(getattr(node, "ctx", None), ast.Store):
        return
    if isinstance(node, ast.Attribute) or text in scope.helpers:
        yield "call", f"{text}()"
    elif isinstance(node, ast.Constant):
        yield from _of_constant(scope, node.value, isinstance(parent, ast.Call | ast.Compare))
    elif isinstance(node, ast.UnaryOp):
        is_sign = isinstance(node.op, ast.USub) and not re.fullmatch(NUMBER, text)
        yield "sign" if is_sign else "number", ast.unparse(node.operand)
        if isinstance(node.op, ast.Not):
            yield "logic", f"({ast.unparse(node.operand)}) is None"
    elif isinstance(node, ast.Compare | ast.BinOp | ast.BoolOp):
        yield from _of_operators(node)
    elif isinstance(node, ast.Call | ast.Tuple | ast.List):
        yield from _of_items(scope, node, text)
    elif isinstance(node, ast.Subscript):
        yield "order", re.sub(r"(\[[^][]+\])(\[[^][]+\])$", r"\2\1", text)
        yield "number", ast.unparse(node.value)
    if node is getattr(parent, "test", None):
        yield "direction", f"not ({text})"
        if not isinstance(node, ast.Compare | ast.BoolOp | ast.UnaryOp):
            yield "logic", f"({text}) is not None"
        yield from (("condition", f"({text}) or {board}.is_over()") for board in scope.boards)
        yield from (("condition", f"({text}) or {name} == 0") for name in scope.players)
        yield from (("condition", f"({text}) and {entry} != '-'") for entry in scope.entries[:3])
    elif not isinstance(parent, ast.Attribute | ast.Expr | ast.For | ast.comprehension):
        yield from _of_value(scope, parent, node, text)
    is_amount = isinstance(node, ast.Name | ast.Attribute | ast.BinOp) or text.startswith("len(")
    if is_amount and isinstance(parent, ast.Call | ast.BinOp | ast.Compare | ast.keyword):
        yield from (("offset", f"{text} {step} 1") for step in "+-")


def _of_name(scope: Scope, node: ast.Name | ast.Attribute, text: str) -> Rewrites:
    owner, dot, name = text.rpartition(".")
    if name in ("X", "O"):
        yield from (("name", new) for new in (repr(_OPPOSITES[name]), *scope.players))
        return
    if name in _OPPOSITES:
        yield "direction", (opposite := owner + dot + _OPPOSITES[name])
        largest, smallest = sorted((text, opposite))
        for player in scope.players:
            yield "direction", f"{largest} if {player} in ('X', True) else {smallest}"
    others = [word for group in _CONFUSED if name in group for word in sorted(group)]
    others += get_close_matches(name, scope.words, 3, 0.7)
    if name in scope.helpers:
        kind = "player" if name == getattr(scope.top, "name", "") else "name"
        yield from ((kind, owner + dot + other) for other in scope.helpers if other != name)
    elif dot or name in scope.names:
        others += scope.attributes if dot else scope.names
    yield from (("name", owner + dot + other) for other in _once(others) if other != name)
    if text in scope.players:
        yield from (("name", new) for new in ("'X'", "'O'"))


def _of_constant(scope: Scope, value: Any, may_be_player: bool) -> Rewrites:
    others: list[Any] = []
    if isinstance(value, bool):
        yield "direction", repr(not value)
    elif isinstance(value, int | float):
        others = [-value, value + 1, value - 1, 0, 1, 10, 0.5]
        others += ["O"] if may_be_player else []
    elif isinstance(value, str) and len(value) < 12:
        others = [value.upper(), value.replace("0", "O"), "X", "O", "-", "tie", "CHANCE"]
        others += [None] if value == "None" else []
        yield from (("name", name) for name in scope.players)
    elif value is None:
        others = [0, "tie"]
    alike = [text for text in scope.values if (text[0] in "'\"") == isinstance(value, str)]
    for text in _once([*map(repr, others), *(alike if others else ())]):
        if text != repr(value) and len(text) < 16:
            yield "number", text


def _of_operators(node: ast.Compare | ast.BinOp | ast.BoolOp) -> Rewrites:
    if isinstance(node, ast.BoolOp):
        parts = [f"({ast.unparse(part)})" for part in node.values]
        word, opposite = (" and ", " or ") if isinstance(node.op, ast.And) else (" or ", " and ")
        yield "logic", opposite.join(parts)
        yield from (("drop", word.join(p for p in parts if p != gone)) for gone in parts)
    elif isinstance(node, ast.BinOp):
        left, right = (f"({ast.unparse(side)})" for side in (node.left, node.right))
        for operator in _OPERATORS.get(type(node.op), ()):
            yield "number", f"{left} {operator} {right}"
        yield from (("number", left), ("number", right))
        if isinstance(node.op, ast.Sub | ast.Div):
            yield "order", ast.unparse(ast.BinOp(node.right, node.op, node.left))
    else:
        sides, operators = [node.left, *node.comparators], node.ops
        for place, old in enumerate(operators):
            left = ast.unparse(ast.Compare(sides[0], operators[:place], sides[1 : place + 1]))
            rest = ast.Compare(sides[place + 1], operators[place + 1 :], sides[place + 2 :])
            if isinstance(old, ast.In | ast.NotIn):
                word = "in" if isinstance(old, ast.In) else "not in"
                yield "call", f"{left} {word} ''.join({ast.unparse(rest)})"
            for rank, new in enumerate(_OPERATORS.get(type(old), ())):
                yield "logic" if rank else "direction", f"{left} {new} {ast.unparse(rest)}"


def _of_items(scope: Scope, node: ast.Call | ast.Tuple | ast.List, text: str) -> Rewrites:
    items = [*node.args, *node.keywords] if isinstance(node, ast.Call) else node.elts
    head = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
    parts = [ast.unparse(item) for item in items]

    def joined(*parts: str) -> str:
        inside = ", ".join(parts)
        return f"[{inside}]" if isinstance(node, ast.List) else f"{head}({inside})"

    for place, part in enumerate(parts):
        before, after = parts[:place], parts[place + 1 :]
        yield "call" if head else "drop", joined(*before, *after)
        if after:
            yield "order", joined(*before, after[0], part, *after[1:])
    if head in ("max", "min", "sorted") and len(parts) == 1:
        keys = ("lambda item: item[0]", "lambda item: item[-1]", f"({parts[0]}).get")
        yield from (("call", joined(parts[0], f"key={key}")) for key in keys)
    if head and len(parts) == 1:
        yield "call", joined(parts[0][1:] if parts[0][0] == "*" else f"*{parts[0]}")
        yield "turn" if head.endswith("other") else "drop", parts[0]
    if head and not parts:
        yield "drop" if head.endswith(".copy") else "call", head.removesuffix(".copy")
    if not head or scope.is_own(node) or not parts:
        yield from (("call" if head else "key", joined(*parts, name)) for name in scope.locals)
    if scope.is_own(node):
        yield from (("call", f"{text}[{index}]") for index in (0, 1))
        if len(parts) > 1 and re.search(r"other\(| if ", parts[1]):
            yield "turn", joined(f"(_next := {parts[0]})", "_next.player", *parts[2:])
        window = scope.parameters[-2:]
        for new in (window, [f"-{name}" for name in reversed(window)]) if len(window) > 1 else ():
            yield from (("name", joined(*kept, *new)) for kept in (parts[:-2], parts))


def _of_value(scope: Scope, parent: ast.AST, node: ast.expr, text: str) -> Rewrites:
    """For an expression that is passed, assigned, returned or computed with."""
    if not isinstance(node, ast.Constant):
        yield "sign", f"-({text})"
    is_passed = isinstance(parent, ast.Call | ast.keyword | ast.Assign | ast.Tuple)
    if is_passed and isinstance(node, ast.Name | ast.Attribute | ast.Constant):
        is_for_a_search = scope.helpers.get(_callee(parent), isinstance(parent, ast.keyword))
        kind = "player" if is_for_a_search else "name"
        if text in scope.boards or text in scope.parameters:
            yield "call" if isinstance(parent, ast.Assign) else "offset", f"{text}.copy()"
        if text not in scope.boards:
            yield from ((kind, f"{{'X': 'O', 'O': 'X'}}[{text}]"), (kind, f"not {text}"))
            yield from ((kind, new) for new in scope.players[-1:] if scope.boards)
    if re.fullmatch(NUMBER, text) or text == "None":
        yield from (("number", new) for new in (INF, f"-{INF}", "0"))
        names = (*scope.names, *(f"{board}.connect" for board in scope.boards))
        yield from (("name", new) for new in names)
        if isinstance(parent, ast.Assign | ast.Tuple):
            yield from (("start", start) for start in scope.starts)
    elif isinstance(parent, ast.Assign):
        target = ast.unparse(parent.targets[0])
        picks = ["max", "min", *(f"(max if {p} == 'X' else min)" for p in scope.players[-1:])]
        yield from (("back-up", f"{pick}({target}, {text})") for pick in picks)
        for board in (board for board in scope.boards if board in text):
            keys = (f"{board}.position", *(f"{text}, {player}" for player in scope.players))
            yield from (("key", key) for key in keys)
    if isinstance(parent, ast.Return | ast.AugAssign) or scope.is_own(node):
        yield from (("add", f"({text}) * {{'X': 1, 'O': -1}}[{p}]") for p in scope.players)
    if isinstance(parent, ast.Return):
        yield "number", f"10 * ({text})"
        yield from (("call", f"{board}.legal_moves()[{text}]") for board in scope.boards)
        yield from (("call", f"{text}, None"), ("call", f"None, {text}"))
        yield from (("name", f"{board}.score()") for board in scope.boards)
        yield from (("name", f"{p}({board})") for p in scope.players for board in scope.boards[:1])
