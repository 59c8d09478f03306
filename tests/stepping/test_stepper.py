import inspect
import re
from fractions import Fraction
from math import inf

import pytest
from frames import frame, on_screen, size, story
from geometry import assert_readable, boards, texts
from oracle import DROP_THREE, FIRST_FIGURE, SECOND_FIGURE
from PIL import Image

import gametree as gt
from gametree import X, other
from gametree.games import Checkers, ConnectN, TextbookTree, TicTacToe
from gametree.runners import limits

BOOK = TextbookTree.parse("A[B[3,12,8], C[2,4,6], D[14,5,2]]")


def test_the_first_figure_is_told_in_order():
    told = story(FIRST_FIGURE)
    assert told[1:8] == [
        "A new call, with X to move. The game is not over.",
        "X wants the largest value, so best_value starts at −∞.",
        "The next move for X is col 0.",
        "X tries col 0.",
        "What is this worth with O to move? A recursive call finds out.",
        "A new call, with O to move. The game is not over.",
        "O wants the smallest value, so best_value starts at ∞.",
    ]
    returned = [found[1] for line in told if (found := re.match(r"Return\D*(\d)", line))]
    assert returned == list("11111000")
    assert told[-1] == "Done: the value is 1. X gets it with col 0."


def test_the_tree_grows_and_no_value_shows_before_its_time():
    stepper, drawn, tried = gt.step_through(FIRST_FIGURE), 0, 0
    for step, sentence in enumerate(story(FIRST_FIGURE)):
        scene = frame(stepper, step)
        tried += " tries " in sentence
        assert len(boards(scene)) == 1 + tried
        solid = [i for i in scene.items if getattr(i, "fill", "") == "paper" and hasattr(i, "text")]
        drawn += sentence.startswith(("Return", "Done"))
        assert len([text for text in solid if text.text != "n"]) == drawn


@pytest.mark.parametrize("search", [gt.minimax, gt.memoized_minimax, gt.alpha_beta])
def test_the_pseudocode_has_every_line_of_the_search(search):
    body = inspect.getsource(search).split('"""')[-1].strip().splitlines()
    setup = {"require_turn(board, player)", "table = {} if table is None else table"}
    shown = texts(frame(gt.step_through(BOOK, search), 0))
    heading = next(at for at, text in enumerate(shown) if "(board, player" in text)
    listing = shown[heading + 1 : shown.index("Call stack")]
    assert len(listing) == sum(line.strip() not in setup for line in body)


def test_a_cut_off_says_why_under_either_rule():
    told = story(BOOK, gt.alpha_beta)
    assert "Return 2. It is only a bound: the true value is ≤ 2." in told
    assert "The answer comes back: C is worth ≤ 2." in told
    cut = next(line for line in told if line.startswith("Cut-off"))
    assert "MIN can get 2 or less here, but MAX already has 3" in cut
    assert "skip 2 moves" in cut
    tied = TextbookTree.parse("[[10],[10,0]]")
    strict = gt.step_through(tied, gt.alpha_beta, prune_ties=False)
    assert "if α > β:" in texts(frame(strict, 0))
    assert (len(strict.tree), len(gt.step_through(tied, gt.alpha_beta).tree)) == (6, 5)


def test_the_window_shows_beside_each_level():
    cut = next(at for at, told in enumerate(story(BOOK, gt.alpha_beta)) if "Cut-off" in told)
    scene = frame(gt.step_through(BOOK, gt.alpha_beta), cut)
    assert [t for t in texts(scene) if t[:3] in ("α =", "β =")] == [
        "α = 3",
        "β = ∞",
        "α = 3",
        "β = 2",
    ]


def test_the_table_fills_and_a_hit_points_back():
    position = TextbookTree.parse("[[N[3,5],4],[6,N[3,5]]]")
    stepper, told = (
        gt.step_through(position, gt.memoized_minimax),
        story(position, gt.memoized_minimax),
    )
    scenes = [frame(stepper, step) for step in range(len(told))]
    tables = [next(t for t in texts(scene) if t.startswith("Table")) for scene in scenes]
    assert list(dict.fromkeys(table.split()[1] for table in tables)) == list("01234")
    hit = next(scene for scene, said in zip(scenes, told, strict=True) if "from the table" in said)
    assert {"#2", "= #2", "#2: 5"} <= set(texts(hit))
    assert any(
        getattr(item, "stroke", "") == "link" and hasattr(item, "points") for item in hit.items
    )


@pytest.mark.parametrize(
    ("position", "search", "depth"),
    [
        (SECOND_FIGURE, gt.alpha_beta, 2),
        (DROP_THREE, gt.alpha_beta, None),
        (TicTacToe.parse("X--/-O-/---"), gt.memoized_minimax, None),
        (ConnectN(), gt.alpha_beta, 3),
        (Checkers(), gt.memoized_minimax, 3),
    ],
    ids=["figure", "drop-three", "tic-tac-toe", "connect-4", "checkers"],
)
def test_every_frame_is_readable_and_the_same_size(position, search, depth):
    stepper = gt.step_through(position, search, depth=depth)
    steps = range(0, stepper.last_step, 1 + stepper.last_step // 40)
    for step in steps:
        assert_readable(frame(stepper, step))
    assert len({size(stepper, step) for step in steps}) == 1


def test_the_controls_move_through_the_steps():
    stepper = gt.step_through(FIRST_FIGURE)
    stepper.back()
    assert stepper.step == 0
    stepper.step = 4
    stepper.step_over()
    assert stepper.sentence.startswith("Return 1: that is this node's value")
    stepper.step = stepper.last_step
    stepper.forward()
    assert stepper.sentence.startswith("Done")
    with pytest.raises(ValueError, match="step must be a whole number, from 0 to"):
        stepper.step = 10**6


def test_predict_asks_before_each_value_and_hides_it():
    stepper = gt.step_through(BOOK, predict=True)
    marks = []
    for guess in (3, 6, 2, 3):
        while "Which value" not in stepper.sentence:
            assert "best_value is now" not in stepper.sentence
            stepper.step_over()
        assert re.findall(r"best_value = (.)", "".join(on_screen(stepper)["svg"]))[-1] == "?"
        marks.append(stepper.answer(guess))
    assert marks == [True, False, True, True]
    assert stepper.step == stepper.last_step
    with pytest.raises(ValueError, match="No question"):
        stepper.answer(1)


@pytest.mark.parametrize(
    ("given", "is_right"),
    [
        (2.33, True),
        ("2.33", True),
        (7 / 3, True),
        (Fraction(7, 3), True),
        ("= 7/3", True),
        (2.3, False),
        (2.34, False),
        (">= 7/3", False),
        ((2.33, 1), False),
    ],
)
def test_an_answer_is_read_as_if_it_were_typed(given, is_right):
    stepper = gt.step_through(TextbookTree("[1, 2, 4]", levels="chance"), predict=True)
    stepper.step_over()
    assert stepper.tree.value == Fraction(7, 3)
    assert stepper.answer(given) is is_right


def optimal_play(board, player):
    """A docstring, which the listing leaves out."""
    if board.is_over():
        return 1 // board.score()
    best = -2 if player == X else 2
    for move in board.legal_moves():
        board.try_move(move)
        value = optimal_play(board, other(player))
        board.undo_move()
        best = max(best, value) if player == X else min(best, value)
    return best


def test_predict_hides_no_move_and_nothing_at_the_end():
    told = story(TicTacToe.parse("XOX/OXO/-X-"), optimal_play, predict=True)
    assert "move is now (2, 0)." in told
    assert "best changes." in told
    stepper = gt.step_through(BOOK, gt.alpha_beta, predict=True)
    asking, done = (texts(frame(stepper, back)) for back in (-2, -1))
    assert ("α = −∞ → ?" in asking, "α = 3" in asking, "α = 3" in done) == (True, False, True)


def two_functions(board, player, alpha=-inf, beta=inf):
    def keep(old, new):
        return max(old, new) if player == X else min(old, new)

    if board.is_over():
        return board.score()
    best = -inf if player == X else inf
    for move in board.legal_moves():
        board.try_move(move)
        value = two_functions(board, other(player), alpha, beta)
        board.undo_move()
        best = keep(best, value)
        alpha, beta = (max(alpha, best), beta) if player == X else (alpha, min(beta, best))
        if alpha >= beta:
            break
    return best


@pytest.mark.parametrize("search", [gt.alpha_beta, two_functions])
def test_a_question_shows_the_window_of_the_call_and_not_the_answer(search):
    stepper = gt.step_through(TextbookTree("[[31, 52], [47, 23, 99]]"), search, predict=True)
    for alpha, answer in (("−∞", 31), ("31", 23)):
        while "Which value" not in stepper.sentence:
            stepper.forward()
        shown = texts(frame(stepper, stepper.step))
        assert f"called with α = {alpha} and β = ∞" in stepper.sentence
        assert {f"α = {alpha}", "β = ∞ → ?"} <= {*shown}
        assert not any(f"= {answer}" in text for text in shown)
        assert stepper.answer(answer)
        assert f"β = {answer}" in texts(frame(stepper, stepper.step))


def backwards(board, player):
    if board.is_over():
        return board.score()
    total = 0
    for outcome, chance in reversed(board.position.chances().items()):
        board.try_move(outcome)
        total += chance * backwards(board, player)
        board.undo_move()
    return total


@pytest.mark.parametrize(
    ("tree", "search", "working"),
    [
        ("CHANCE[1/4: 8, 3/4: -4]", None, "The weighted sum is 1/4 × 8 + 3/4 × (−4) = −1."),
        ("CHANCE[1/4: 8, 3/4: -4]", backwards, "The weighted sum is 3/4 × (−4) + 1/4 × 8 = −1."),
        ("MIN[8, 4, 6]", gt.alpha_beta, "It comes from min(8, 4, 6) = 4."),
        ("MIN[8, 4, 6]", lambda board, player: optimal_play(board, X), "do not prove that value."),
    ],
)
def test_a_wrong_prediction_is_shown_the_calculation(tree, search, working):
    stepper = gt.step_through(TextbookTree(tree), search, predict=True)
    while "Which value" not in stepper.sentence:
        stepper.forward()
    assert not stepper.answer(2)
    assert working in stepper.sentence
    assert ("=" in stepper.sentence) == ("=" in working)  # only if it gives the returned value


def test_a_game_with_dice_has_decimals_in_every_sentence():
    told = " ".join(story(gt.games.Pig.parse("9 8 goal=10 left=1"), predict=True))
    assert "Return ≈−0.667" in told and "2/3" not in told


def test_a_question_lists_the_values_that_the_picture_has_no_room_for():
    stepper = gt.step_through(ConnectN.from_moves("3324", base=0), depth=2, predict=True)
    stepper.step_over()
    assert "Its children are worth 1, 0, 1, 1, 1, 1 and 1. Which" in stepper.sentence
    pig = gt.step_through(gt.games.Pig.parse("2 3 pot=2 goal=12"), depth=4, predict=True)
    assert {"roll", "hold"} <= {*texts(frame(pig, -2))}  # wide values leave room for both


def test_the_mouse_does_not_give_the_pruning_away():
    stepper = gt.step_through(BOOK, gt.alpha_beta, predict=True)
    assert len(stepper.tree) < len(on_screen(stepper)["targets"]) == len(gt.build_tree(BOOK))


def test_the_last_sentence_counts_the_best_moves_that_it_leaves_out():
    assert story(TicTacToe(), depth=1, heuristic=lambda _: 0)[-1].endswith("0,2 or 6 others.")


def test_step_over_after_a_return_finishes_the_next_node():
    stepper, told = gt.step_through(BOOK, pace="node"), []
    stepper.forward()
    while stepper.step < stepper.last_step:
        stepper.step_over()
        told.append(stepper.sentence.split(":")[0])
    assert told == ["Return 3", "Return 2", "Return 2", "Done"]


def test_a_students_function_shows_its_source_up_to_the_crash():
    told = story(FIRST_FIGURE, optimal_play)
    assert told[1:5] == [
        "The condition is false.",
        "best is now −2.",
        "move is now 0.",
        "X tries col 0.",
    ]
    assert told[-2].startswith("This line raises ZeroDivisionError")
    assert "return 1 // board.score()" in told[-1]
    last = frame(gt.step_through(FIRST_FIGURE, optimal_play), -1)
    assert len(boards(last)) == 9
    assert "board.undo_move()" in texts(last)
    assert not any("docstring" in text for text in texts(last))


def test_an_endless_loop_is_cut_short():
    def spin(board, player):
        while True:
            try:
                board.try_move(0)
                board.undo_move()
            except:  # noqa: E722
                pass

    told = story(FIRST_FIGURE, spin)
    assert len(told) < 100
    assert "loop that never ends" in told[-1]


def test_a_search_past_the_limit_shows_its_beginning(monkeypatch):
    monkeypatch.setattr(limits, "STEPS", 500)
    stepper = gt.step_through(ConnectN(), gt.minimax)
    stepper.step = stepper.last_step
    assert "Give a depth" in stepper.sentence
    assert stepper.tree.value is None


def test_pdf_and_gif_have_one_picture_a_step(tmp_path):
    position = TextbookTree.parse("[1]")
    stepper = gt.step_through(position, title="$x$", pace="node")
    stepper.save(tmp_path / "steps.pdf")
    stepper.save(tmp_path / "steps.gif")
    pages = re.findall(rb"/Type /Page\b", (tmp_path / "steps.pdf").read_bytes())
    with Image.open(tmp_path / "steps.gif") as gif:
        assert len(pages) == gif.n_frames == len(story(position, pace="node")) == 3


def test_the_page_of_a_long_search_is_small_and_a_gif_of_it_is_refused(tmp_path):
    stepper = gt.step_through(ConnectN.parse("---/---/XOX"), gt.alpha_beta)
    stepper.save(tmp_path / "steps.html")
    assert stepper.last_step > 600
    assert (tmp_path / "steps.html").stat().st_size < 150 * stepper.last_step
    with pytest.raises(gt.TreeTooLarge, match=r"Save it as \.html"):
        stepper.save(tmp_path / "steps.gif")
