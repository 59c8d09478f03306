"""A trace shows what came back, whatever the function's style, and says where it cannot tell."""

import inspect
import random
import sys
from math import inf

import corpus
import pytest
from geometry import assert_readable, texts
from oracle import FIRST_FIGURE, SECOND_FIGURE

import gametree as gt
from gametree import X, other
from gametree.games import ConnectN, TextbookTree, TicTacToe
from gametree.widgets.stepper.replay import frames_of

BOOK = TextbookTree()
TWICE = ConnectN.parse("---/XO-/XOX")
ALWAYS_MAX = """
class Answer:
    def __init__(self, worth, move):
        self.worth, self.move = worth, move

def search(board, player):
    best, choice = (board.score() if board.is_over() else -inf), None
    for move in board.legal_moves():
        board.try_move(move)
        got = search(board, other(player))
        board.undo_move()
        if {value} > best:
            best, choice = {value}, move
    {end}
"""


def made(source, name="search"):
    return corpus.Solution(name, source, "").function()


def values(tree):
    return [child.value for child in tree.root.children]


def story(position, function, depth=None, heuristic=None, predict=False, **options):
    replay = frames_of(position, function, depth, heuristic, predict, options)
    return [replay.frame(index) for index in range(len(replay))]


@pytest.mark.parametrize(
    ("end", "value"),
    [
        ("return best, choice", "got[0]"),
        ("return choice, best", "got[1]"),
        ("return [best, [choice]]", "got[0]"),
        ("return {'move': choice, 'v': best}", "got['v']"),
        ("return Answer(best, choice)", "got.worth"),
    ],
)
def test_the_value_is_read_out_of_what_came_back(end, value):
    tree = gt.trace(BOOK, made(ALWAYS_MAX.format(end=end, value=value)))
    assert (tree.value, values(tree), tree.problem) == (14, [12, 6, 14], None)
    assert [child.bound for child in tree.root.children] == ["?"] * 3
    assert tree.best_moves == ()


@pytest.mark.parametrize(
    ("end", "value", "shown"),
    [
        ("return str(best)", "int(got)", ["'12'", "'6'", "'14'"]),
        ("if choice is None: return best", "(got or 0)", ["None"] * 3),
    ],
)
def test_what_holds_no_value_is_drawn_as_it_came(end, value, shown):
    tree = gt.trace(BOOK, made(ALWAYS_MAX.format(end=end, value=value)))
    assert values(tree) == [None] * 3
    assert [child.returned for child in tree.root.children] == shown
    assert "could not find a value" in tree.problem
    assert set(shown) <= set(texts(tree.view().scene))
    assert_readable(tree.view().scene)


@pytest.mark.parametrize(
    "solution", [corpus.LOOP, corpus.COUNT, corpus.CHOOSE, corpus.SOFT], ids=str
)
def test_no_name_changes_a_picture(solution):
    def drawn(solution):
        frames = story(FIRST_FIGURE, solution.function())
        return [
            [i.text for i in f.scene.items if hasattr(i, "text") and i.x < 612 and i.y < 510]
            for f in frames
        ]

    renamed = solution._replace(
        source=solution.source.replace("best ", "kept ")
        .replace("best,", "kept,")
        .replace("best)", "kept)")
        .replace("best\n", "kept\n")
    )
    for name in ("search_moves", "discounted", "count_limited"):
        assert drawn(renamed.serving(name)) == drawn(solution)


@pytest.mark.parametrize("position", [FIRST_FIGURE, SECOND_FIGURE, TicTacToe.parse("XOX/OO-/XX-")])
def test_a_move_is_not_drawn_as_a_value(position):
    function = corpus.CHOOSE.function()
    tree, move = gt.trace(position, function), function(gt.Board(position), position.player)
    assert f"plays {position.move_name(move)}" in texts(tree.view().scene)
    assert tree.value == gt.build_tree(position).value


def for_the_chooser(board, player):
    side = 1 if player == X else -1

    def up(here):
        return (
            max((down(here.after(m)) for m in here.legal_moves()), default=None)
            if here.legal_moves()
            else side * here.score()
        )

    def down(here):
        return (
            min(up(here.after(m)) for m in here.legal_moves())
            if here.legal_moves()
            else side * here.score()
        )

    return max(board.legal_moves(), key=lambda move: down(board.position.after(move)))


def for_the_mover(board, player):
    if board.is_over():
        return board.score() * (1 if player == X else -1)
    best = -inf
    for move in board.legal_moves():
        board.try_move(move)
        best = max(best, -for_the_mover(board, other(player)))
        board.undo_move()
    return best


def makes_its_own_move(board, player):
    def after(move):
        board.try_move(move)
        pick = max if board.player == X else min
        value = board.score() if board.is_over() else pick(map(after, board.legal_moves()))
        board.undo_move()
        return value

    return (max if player == X else min)(map(after, board.legal_moves()))


class Searcher:
    def __call__(self, board, player):
        self.board = board
        return self.value()

    def value(self):
        if self.board.is_over():
            return self.board.score()
        found = []
        for move in sorted(self.board.legal_moves(), key=self.ends_the_game):
            self.board.try_move(move)
            found.append(self.value())
            self.board.undo_move()
        return max(found) if self.board.player == X else min(found)

    def ends_the_game(self, move):
        self.board.try_move(move)
        over = self.board.is_over()
        self.board.undo_move()
        return 7 * over


@pytest.mark.parametrize(
    "function", [for_the_chooser, for_the_mover, makes_its_own_move, Searcher()]
)
@pytest.mark.parametrize("text", ["XOX/OO-/XX-", "XOX/-O-/X--", "XO-/-X-/O--"])
def test_a_right_search_shows_true_values_from_xs_side(function, text):
    tree = gt.trace(TicTacToe.parse(text), function)
    assert tree.problem is None
    assert len(tree) == len(gt.build_tree(tree.root.position))
    assert all((n.value, n.bound) == (gt.build_tree(n.position).value, "=") for n in tree)


def test_values_from_no_one_side_are_labelled_as_returned():
    muddled = corpus.NEGAMAX.but("colour * board.score()", "board.score()")
    for solution in (muddled, corpus.COUNT):
        tree = gt.trace(TicTacToe.parse("XOX/-O-/X--"), solution.function())
        assert all(str(n.value) == n.returned and n.bound == "?" for n in list(tree)[1:])
        assert "as returned" in texts(tree.view().scene)
        assert "value for X" not in texts(tree.view().scene) or solution is muddled


def test_a_full_table_is_named_as_the_reason():
    function = corpus.MEMO.function()
    function(gt.Board(TWICE), TWICE.player)
    tree = gt.trace(TWICE, function)
    assert len(tree) == 1
    assert "a table that an earlier run had filled" in tree.problem
    function = corpus.MEMO.function()
    function(gt.Board(TWICE.after(0)), other(TWICE.player))
    tree = gt.trace(TWICE, function)
    assert "earlier run" in tree.problem
    assert "no search" in str(tree)


def test_a_stepped_heuristic_only_says_what_it_returned():
    frames = story(SECOND_FIGURE, corpus.TRIPLES.function())
    assert frames[-1].sentence == f"heuristic returns {SECOND_FIGURE.estimate()}."


def test_a_wrong_call_of_the_board_is_blamed_on_the_board():
    slip = corpus.LOOP.but("try_move(move)", "try_move(move, player)").function()
    with pytest.raises(gt.CheckFailed) as caught:
        gt.check(slip)
    for message in (gt.trace(FIRST_FIGURE, slip).problem, str(caught.value)):
        assert "Board.try_move() takes 2 positional arguments but 3" in message


def test_the_stack_shows_the_students_own_arguments_and_lists():
    frames = story(FIRST_FIGURE, corpus.LOOP.but("other(player)", "player").function())
    assert {t[:12] for f in frames for t in texts(f.scene) if t.startswith("player =")} == {
        "player = 'X'"
    }
    assert "Call optimal_play(board, 'X'), and wait for its answer." in [f.sentence for f in frames]
    listed = corpus.LOOP.but(
        *(corpus.START, "values = []", corpus.BACK_UP, "values.append(value)"),
        *("return best", f"return {corpus.PICK}"),
    )
    assert "values is now [1, 0]." in [f.sentence for f in story(FIRST_FIGURE, listed.function())]


@pytest.mark.parametrize(
    "function",
    [gt.alpha_beta, corpus.SOFT.but("best", "kept").function(), corpus.HARD.function()],
    ids=["ours", "fail-soft", "fail-hard"],
)
def test_no_answer_shows_before_it_is_asked_for(function):
    replay = frames_of(TextbookTree("[[31, 62], [47, 98]]"), function, None, None, True, {})
    frames = [replay.frame(index) for index in range(len(replay))]
    asked = [replay.asked(index) for index in range(len(replay))]
    assert [node.value for node in asked if node] == [31, 47, 47]
    first, second, _ = (index for index, node in enumerate(asked) if node)
    for answer, before in (("31", frames[: first + 1]), ("47", frames[: second + 1])):
        said = [text for f in before for text in (*texts(f.scene), f.sentence) if answer in text]
        assert not [text for text in said if " = " in text or "now" in text or "Call" in text]
    assert not any("= 47" in text for text in texts(frames[-2].scene))  # the root's question


def test_a_search_that_comes_back_counts_its_visits():
    def sampler(board, player):
        for _ in range(5):
            board.try_move(0)
            board.undo_move()
        return 0

    tree = gt.trace(FIRST_FIGURE, sampler)
    assert [(n.visits, n.value) for n in tree.root.children] == [(5, None)]


def test_a_function_with_no_source_is_traced_and_one_with_a_changed_source_is_not_listed(tmp_path):
    names = {}
    exec(corpus.PRELUDE + corpus.LOOP.source, names)
    assert values(gt.trace(FIRST_FIGURE, names["optimal_play"])) == [1, 0]
    (path := tmp_path / "edited.py").write_text(corpus.PRELUDE + corpus.COPIES.source)
    exec(compile(corpus.PRELUDE + corpus.LOOP.source, str(path), "exec"), names)
    frames = story(FIRST_FIGURE, names["optimal_play"])
    assert not any("twin" in text for text in texts(frames[3].scene))
    assert not any("condition" in frame.sentence for frame in frames)


def test_a_module_that_is_imported_during_the_search_is_followed(tmp_path, monkeypatch):
    (tmp_path / "late_helper.py").write_text(corpus.PRELUDE + corpus.PAIRED.source)
    monkeypatch.syspath_prepend(tmp_path)

    def search(board, player):
        import late_helper

        return late_helper.optimal_play(board, player)

    assert values(gt.trace(FIRST_FIGURE, search)) == [1, 0]


def test_tracing_leaves_everything_as_it_was():
    def state():
        return gt.Board.try_move.__code__, gt.minimax.__code__, sys.getrecursionlimit(), __import__

    before = state()
    gt.step_through(FIRST_FIGURE, gt.minimax)
    assert state() == before


@pytest.mark.parametrize("position", [FIRST_FIGURE, TextbookTree("[3, 5]")])
def test_negamax_with_unturned_leaves_is_not_made_to_look_right(position):
    slip = made(
        inspect.getsource(for_the_mover).replace(" * (1 if player == X else -1)", ""),
        "for_the_mover",
    )
    tree = gt.trace(position, slip)
    assert (tree.value, tree.root.bound) == (slip(gt.Board(position), X), "?")


def test_a_bound_at_the_top_has_no_line_of_best_play():
    tree = gt.trace(TextbookTree("[[5, 6], [9, 8]]"), gt.alpha_beta, alpha=0, beta=4)
    assert tree.root.bound == ">="
    assert "best play" not in texts(tree.view().scene)


def test_a_glance_at_a_board_is_no_table_hit():
    tree = gt.trace(TicTacToe.parse("XO-/-X-/O--"), corpus.SOFT.but(*corpus.PEEK).function())
    assert any(node.returned is None for node in tree)
    assert all(node.source is None for node in tree)


def test_a_string_does_not_give_an_answer_away():
    chatty = corpus.COPIES.but(
        f"return {corpus.PICK}", f"note = f'it is {{{corpus.PICK}}}'\n    return {corpus.PICK}"
    )
    frames = story(BOOK, chatty.function(), predict=True)
    frames = [frame for frame in frames if " returns " not in frame.sentence]  # the answers
    assert not any("it is 3" in text for f in frames for text in (f.sentence, *texts(f.scene)))


def test_a_bare_decorator_a_generator_a_match_and_a_seed():
    def logged(function):
        def wrapper(*arguments):
            return function(*arguments)

        return wrapper

    def children(board):
        for move in random.sample(board.legal_moves(), len(board.legal_moves())):
            board.try_move(move)
            yield
            board.undo_move()

    @logged
    def search(board, player):
        found = [search(board, other(player)) for _ in children(board)]
        match found:
            case []:
                return board.score()
        return max(found) if player == X else min(found)

    random.seed(5)
    told = " ".join(frame.sentence for frame in story(BOOK, search))
    assert told.count("This case matches.") == 9
    assert told.count("A move is taken back. MIN tries") == 6
    assert len({str(gt.trace(BOOK, search)) for _ in range(3)}) == 1
