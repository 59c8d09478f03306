"""The widget, driven through its methods and its controls with no browser."""

from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec

import ipywidgets
import pytest
from clicking import between_people, click, names, parts, shown, why

import gametree as gt
from gametree import CHANCE, X
from gametree.engine import MoveValue
from gametree.games import (
    GAMES,
    Checkers,
    Chess,
    ConnectN,
    Go,
    Kalah,
    Nim,
    Pig,
    TextbookTree,
    TicTacToe,
)
from gametree.runners import limits
from gametree.widgets.play import players as play_players
from gametree.widgets.play import review as play_review
from gametree.widgets.play.record import Record


def test_the_computer_answers_a_click_and_undo_takes_both_moves_back():
    game = gt.play(TicTacToe())
    click(game, "Play 0,0")
    assert game.moves == ((0, 0), (1, 1))
    assert game.sentence == "O played 1,1. X to move."
    click(game, "Undo")
    assert (game.moves, game.position) == ((), TicTacToe())
    click(game, "Undo")
    assert game.sentence == "There is no move to undo."


def test_the_computer_opens_and_a_seed_repeats_its_game():
    def opening(seed):
        return gt.play(Nim([1, 2, 3]), x="random", o="human", seed=seed).moves

    assert opening(1) == opening(1)
    assert len({opening(seed) for seed in range(6)}) > 1


def test_backing_up_keeps_the_game_until_another_move_is_played():
    game = between_people(ConnectN(), 3, 3, 4)
    next(parts(game, ipywidgets.Select)).index = 1
    assert (game.position, game.moves) == (ConnectN().after(3), (3, 3, 4))
    assert "the next move was col 3" in game.sentence
    click(game, "Forward", "Play col 0")
    assert game.moves == (3, 3, 0)
    click(game, "New game")
    assert game.moves == ()


def test_a_side_can_change_hands():
    game = between_people(TicTacToe(), (0, 0))
    list(parts(game, ipywidgets.Dropdown))[1].label = "computer: first"
    assert game.moves == ((0, 0), (1, 1))


def test_it_points_to_the_move_that_lost_and_says_why():
    game = between_people(TicTacToe(), (0, 0), (0, 1), (1, 1), (2, 2), (2, 0), (1, 0), (0, 2))
    assert (
        game.sentence
        == "X has won. O lost the game with move 2 (0,1). Playing 1,1 would have tied."
    )
    click(game, "Go to that move")
    assert game.position == TicTacToe().after((0, 0))
    assert "<th scope=row>1,1</th><td>a tie</td>" in shown(game)
    assert "<th scope=row>0,1</th><td>X wins in 6 moves</td>" in shown(game)
    tree = why(game)
    assert (tree.root.position, tree.best_moves, tree.root.estimated) == (
        game.position,
        ((1, 1),),
        False,
    )
    click(game, "Back to the board")
    assert "Play 1,1" in names(game)


def test_the_losing_move_is_the_last_one_and_may_not_exist():
    assert (
        "O was in a losing position from the start"
        in between_people(Nim([1, 2]), (1, 1), (0, 1), (1, 1)).sentence
    )
    thrown_back = between_people(Nim([4]), (0, 1), (0, 2), (0, 1))
    assert "O lost the game with move 2 (A-2). Playing A-3 would have won" in thrown_back.sentence


@pytest.mark.parametrize(
    ("worth", "words"),
    [
        (MoveValue(0, False, None), "after move 3 (A-1). There was no time to prove whether that"),
        (MoveValue(1, True, None), "at move 3 (A-1). There was no time to check earlier moves"),
    ],
)
def test_the_verdict_claims_no_more_than_was_proved(monkeypatch, worth, words):
    guesses = {(0, 1): MoveValue(-5, False, None), (0, 2): worth}
    monkeypatch.setattr("gametree.widgets.analysis.analyse", lambda *_: guesses)
    monkeypatch.setattr(play_review, "perf_counter", partial(next, iter([0, 99])))
    game = between_people(Nim.parse("4", player="O"), *[(0, 1)] * 4)
    assert words in game.sentence
    click(game, "Go to that move")
    assert "A-1</th><td>X wins" in shown(game)  # the game itself proved that


def test_estimates_are_never_shown_as_results():
    game = gt.play(Go(size=7), seconds=0.1)
    game.show_values()
    assert shown(game).count("<td>estimate ") + shown(game).count("<td>no time") == 50
    assert shown(game).count("stroke-dasharray") == 49
    hurried = gt.play(Go(size=7), seconds=1e-6)
    hurried.show_values()
    assert shown(hurried).count("<td>no time to search") == 50


def test_a_piece_is_taken_up_and_moved_jump_by_jump():
    game = between_people(Checkers.parse("B:W14,15,23,32:B4,10"))
    click(game, "Play 10x17 or 10x19x26", "Put this piece down", "Play 10x17 or 10x19x26")
    click(game, "Play 10x19x26")
    assert game.moves == ()
    click(game, "Play 10x19x26")
    assert game.moves == ("10x19x26",)


def test_moves_with_the_same_cells_or_with_none_get_buttons():
    go = between_people(Go(size=2))
    click(go, "pass", "pass")
    assert go.sentence.startswith("A tie: after two passes, Black's area is 0 and White's 0.")
    tree = between_people(TextbookTree('["<b>"[1, 2], C[3]]'))
    tree.show_values()
    assert "&lt;b&gt;</th><td>value 1" in shown(tree)
    click(tree, "<b>")
    assert tree.moves == (0,)
    click(tree, "Undo", "Play C")
    assert tree.moves == (1,)
    pytest.importorskip("chess")
    chess = between_people(Chess.parse("8/P7/8/7k/8/8/8/K7 w"))
    promotions = "Play a8=B or a8=N or a8=Q or a8=R"
    click(chess, promotions, promotions, "a8=R")
    assert chess.moves == ("a7a8r",)


@pytest.mark.parametrize("name", [name for name in GAMES if name != "chess" or find_spec("chess")])
def test_every_game_is_played_valued_and_explained(name, monkeypatch):
    monkeypatch.setattr("gametree.widgets.analysis.QUICK_POSITIONS", 100)
    game = gt.play(GAMES[name](), x="first", o="tricky", seconds=0.02)
    game.show_values()
    game.move()
    assert len(game.moves) == 1
    assert shown(game).count("<tr>") == len(game.position.legal_moves())
    click(game, "Why?")
    assert "Game tree" in game.still().scene.alt


def test_a_big_game_with_no_estimate_still_gets_a_tree(monkeypatch):
    @dataclass(frozen=True)
    class Words(gt.Position):
        text: str = ""
        player: str = "X"

        def legal_moves(self):
            return "ab" if len(self.text) < 50 else ""

        def after(self, move):
            return Words(self.text + move, gt.other(self.player))

        def score(self):
            return 0

    monkeypatch.setattr("gametree.widgets.analysis.QUICK_POSITIONS", 100)
    game = between_people(Words())
    click(game, "b")
    click(game, "Why?")
    assert game.moves == ("b",)
    assert "With a: estimate 0, and nothing is proved." in shown(game)


def last_move(board, player):
    return board.legal_moves()[-1]


def crashes(board, player):
    return {}[player]


def hangs(board, player):
    while True:
        pass


def test_a_students_function_takes_a_side():
    game = gt.play(ConnectN(), o=last_move)
    game.move(0)
    assert game.moves == (0, 6)


@pytest.mark.parametrize(
    ("function", "words"),
    [(crashes, "KeyError: 'O'"), (hangs, "ran for more than"), (lambda *_: 7, "Cannot play 7")],
)
def test_a_function_that_fails_costs_only_a_message(function, words, monkeypatch):
    monkeypatch.setattr(limits, "MOVE_SECONDS", 1 if function is hangs else 10)
    game = gt.play(ConnectN(), o=function, seconds=0.1)
    game.move(0)
    assert words in game.sentence
    click(game, "Play col 1")
    assert game.moves == (0, 1)


def test_an_interrupt_leaves_the_game_usable(monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    game = gt.play(TicTacToe())
    with monkeypatch.context() as patch:
        patch.setattr(play_players, "move_in_style", interrupted)
        click(game, "Play 0,0")
    assert game.sentence.startswith("Interrupted.")
    click(game, "Let O move")
    assert game.moves == ((0, 0), (1, 1))


def test_bad_input_is_explained_and_changes_nothing():
    with pytest.raises(ValueError, match='o must be "human", a style'):
        gt.play(TicTacToe(), o="clever")
    with pytest.raises(ValueError, match="seconds"):
        gt.play(TicTacToe(), seconds=0)
    game = gt.play(ConnectN())
    with pytest.raises(gt.IllegalMove):
        game.move(9)
    assert game.moves == ()


def test_a_person_moves_twice_and_undoes_one_move_at_a_time():
    game = gt.play(Kalah(), seconds=0.02)
    click(game, "Play pit 2")
    assert game.sentence == "X played pit 2. X moves again."
    click(game, "Play pit 5")
    assert game.position.player == X and len(game.moves) > 2
    game.undo()
    assert game.moves == (2,)


def test_the_computer_takes_all_of_its_turn():
    game = gt.play(TextbookTree("MAX[MIN[a: MIN[b: MAX[1, 2], 9], 8], 0]"), seconds=30)
    game.move(0)
    assert game.sentence == "MIN moved twice in a row: a, then b. MAX to move."


def test_the_review_blames_the_move_that_gave_up_an_extra_turn():
    game = gt.play(Kalah(pits=2, seeds=1), seconds=30)
    game.move(0)
    while game.position.legal_moves():
        game.move(game.position.legal_moves()[0])
    assert "X lost the game with move 1 (pit 0). Playing pit 1 would have won." in game.sentence


def test_the_die_is_rolled_and_said_and_a_seed_repeats_it():
    records = set()
    for seed in (0, 0, 1, 2, 3):
        game = gt.play(Pig(goal=12, turns=1), seconds=30, seed=seed)
        click(game, "Play roll")
        assert game.sentence.startswith(f"X played roll and got {game.moves[1]}.")
        while game.position.legal_moves():
            assert game.position.player == X
            game.move(game.position.legal_moves()[-1])
        assert "lost the game" not in game.sentence and "from the start" not in game.sentence
        records.add(game.moves)
        game.undo()
        assert game.position.player == X and game.moves in ((), ("roll", *game.moves[1:2]))
    assert len(records) == 4


def test_a_run_of_rolls_is_told_in_one_sentence():
    record = Record(Pig())
    for move in ("roll", 3, "roll", 1, "roll", 6, "roll", 4, "hold"):
        record.add(move)
    told = "X played roll twice and got 3, 1. O played roll twice and got 6, 4, then hold."
    assert record.describe() == f"{told} X to move."


def test_an_average_is_not_called_a_result():
    game = gt.play(Pig.parse("16 12 pot=4 left=1"), o="human")
    game.show_values()
    assert "roll</th><td>≈−0.667 on average" in shown(game) and "hold</th><td>a tie" in shown(game)
    game = gt.play(TextbookTree("MAX[2, CHANCE[-10, 16]]"))
    game.show_values()
    assert shown(game).index("3 on average") < shown(game).index("value 2")


def test_a_game_may_begin_with_a_roll_and_an_outcome_can_be_chosen():
    game = gt.play(Pig().after("roll"), o="human", seed=0)
    assert game.sentence.startswith(f"Chance gave {game.moves[0]}.")
    game.back()
    assert game.position.player == CHANCE
    game.move(2)
    assert (game.moves, game.position.pot) == ((2,), 2)


def test_the_explorer_and_the_heuristics_know_that_nobody_chooses_an_outcome():
    position = Pig.parse("16 12 pot=4 left=1")
    walk = gt.explore(position)
    walk.down("roll")
    assert "≈−0.667. That is the average" in shown(walk)
    assert "average −2/3" in gt.compare_heuristics(position.after("roll")).sentence
    timid = gt.compare_heuristics(position, lambda board: -board.is_over(), depth=1)
    assert "hold has the true value 0, but another move has ≈−0.667" in timid.sentence
    assert (
        "pit 1. The true values agree"
        in gt.compare_heuristics(Kalah(pits=2, seeds=1), depth=5).sentence
    )
