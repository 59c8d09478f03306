"""What `play` says about a game is held against a plain search, in many seeded games."""

import re
from fractions import Fraction
from functools import cache
from random import Random

import pytest
from clicking import between_people, click, names, parts
from geometry import texts

import gametree as gt
from gametree.games import ConnectN, Kalah, Nim, Othello, Pig, TextbookTree, TicTacToe
from gametree.widgets.base import Sentence
from gametree.wording import move_name, side

STARTS = [
    TicTacToe.parse("X--/-O-/---"),
    ConnectN(rows=3, columns=3, connect=3),
    Nim([1, 2, 3]),
    Kalah(pits=3, seeds=1),
    Othello.parse("XO--/XOO-/XXOO/-X-O"),
]


@cache
def value(position):
    values = [value(position.after(move)) for move in position.legal_moves()]
    if position.player == gt.CHANCE:
        return sum(p * v for p, v in zip(position.chances().values(), values, strict=True))
    return (max if position.player == gt.X else min)(values) if values else position.score()


def random_game(start, seed):
    """Return the widget at the end of a game, and the game's positions."""
    game, dice, positions = gt.play(start, o="human", seconds=30, seed=seed), Random(seed), [start]
    while moves := game.position.legal_moves():
        game.move(dice.choice(moves))
    for move in game.moves:
        positions.append(positions[-1].after(move))
    return game, positions


def explanation(game):
    return next(parts(game, Sentence)).text.replace("\xa0", " ")


def described_line(game):
    """Play the moves that the sentence names, and return their names and their positions."""
    first, rest = re.search(
        r"With (.+?): [^.]*\.(?: Best play after it: (.*)\.)?$", explanation(game)
    ).groups()
    line, positions = [], [game.position]
    for words in [f"{side(game.position)} {first}", *(rest.split(" → ") if rest else ())]:
        here = positions[-1]
        (move,) = (m for m in here.legal_moves() if f"{side(here)} {move_name(here, m)}" == words)
        line.append(move_name(here, move))
        positions.append(here.after(move))
    return line, positions


def drawn_line(game):
    """Return the names of the marked moves in the picture, by their place in the line."""
    picture = game.still()
    if not picture.diagram:
        labels = (re.fullmatch(r"(\d+)\. \w+: (.*)", text) for text in texts(picture.scene))
        return {int(label[1]) - 1: label[2] for label in labels if label}
    links = picture.diagram.links
    marked = [child for (_, child), edge in links.items() if edge.stroke == "active"]
    if picture.diagram.layout.folded:
        assert all(parent in marked for parent, _ in links if parent.depth)
    return {card.depth - 1: card.label for card in marked}


@pytest.mark.parametrize("is_small", [True, False])
@pytest.mark.parametrize("start", STARTS)
def test_why_draws_the_line_that_it_describes(start, is_small, monkeypatch):
    monkeypatch.setattr("gametree.widgets.analysis.is_small", lambda _: is_small)
    for seed in range(3):
        game, positions = random_game(start, seed)
        for turn in reversed(range(len(game.moves))):
            game.back()
            game.why()
            (line, steps), drawn = described_line(game), drawn_line(game)
            assert steps[1] == positions[turn + 1] and not steps[-1].legal_moves()
            assert {*map(value, steps[1:])} == {steps[-1].score()}
            assert drawn.items() <= dict(enumerate(line)).items()
            assert len(drawn) >= min(2, len(line) - (not is_small))
            for length in re.findall(r"wins in (\d+)", explanation(game)):
                assert int(length) == len(line)


def test_why_at_the_end_opens_the_last_move_that_changed_the_result():
    verdicts = set()
    for start in STARTS:
        for seed in range(8):
            game, positions = random_game(start, seed)
            values = [*map(value, positions)]
            changes = [turn for turn in range(len(game.moves)) if values[turn] != values[turn + 1]]
            if changes:
                fault = "lost the game" if values[-1] else "missed a win"
                verdict = f"{side(positions[changes[-1]])} {fault} with move {changes[-1] + 1} "
            else:
                fault = verdict = f"{'position' if values[-1] else 'tie'} from the start"
            assert verdict in game.sentence
            game.why()
            assert game.position == positions[max(changes, default=0)]
            assert verdict in explanation(game)
            verdicts.add(fault)
    assert len(verdicts) == 4


def test_a_tie_that_cannot_be_proved_is_not_called_perfect_play():
    pytest.importorskip("chess")
    game = gt.play(
        gt.games.Chess.from_moves(["Nf3", "Nf6", "Ng1", "Ng8", "Nf3", "Nf6", "Ng1"]),
        o="human",
        seconds=0.05,
    )
    game.move("f6g8")
    assert "best play gives a tie. Whether Black could win is not proved." in game.sentence
    click(game, "Why?")
    assert explanation(game).endswith("is not proved. With Ng8: a tie.")


@pytest.mark.parametrize("start", [Pig(goal=8, turns=1), TextbookTree()])
def test_a_move_that_gives_up_value_is_a_mistake_whatever_happens_next(start):
    outcomes = set()
    for seed in range(16):
        game, positions = random_game(start, seed)
        mistakes = [
            turn
            for turn, position in enumerate(positions[:-1])
            if position.player != gt.CHANCE and value(position) != value(positions[turn + 1])
        ]
        outcomes.add(bool(mistakes))
        if not mistakes:
            assert "Nobody made a mistake" in game.sentence
            continue
        said = re.search(r"mistake with move (\d+) .* from (\S+) to (\S+)\. Best", game.sentence)
        turn = int(said[1]) - 1
        assert turn in mistakes
        for text, position in zip(said.groups()[1:], positions[turn:], strict=False):
            assert abs(Fraction(text.strip("≈").replace("−", "-")) - value(position)) <= 0.0005
        game.why()
        assert game.position == positions[turn] and said[0] in explanation(game)
    assert outcomes == {True, False}


def roll(game, *faces):
    for face in faces:
        game.move("roll")
        game.back()
        game.move(face)


def test_a_blunder_is_named_though_the_dice_rewarded_it():
    start = Pig.parse("7 0 pot=28 left=2 goal=38 sides=4")
    roll(game := gt.play(start, o="human", seconds=30), 4)
    assert game.position.score() == 1 and value(start.after("roll")) < value(start.after("hold"))
    assert "X made a mistake with move 1 (roll), which lowered X's expected value" in game.sentence


def test_a_mistake_that_is_only_estimated_is_called_so(monkeypatch):
    monkeypatch.setattr("gametree.widgets.play.review.REVIEW_SECONDS", 0)
    roll(game := gt.play(Pig.parse("0 0 pot=194 left=40 goal=200"), o="human", seconds=0.2), 6)
    assert "No mistake is proved. By the estimates, X's move 1 (roll) lowered" in game.sentence


def test_a_forced_pass_is_announced_for_a_person_and_for_the_computer():
    start = Othello.parse("XO--/----/XO--/---- player=X")
    game = between_people(start, "c1")
    assert game.sentence == "Black played c1. White has no move, and must pass."
    click(game, "pass")
    told = "White had no move, and passed. Black moves again."
    assert game.sentence == told
    game = gt.play(start)
    game.move("c1")
    assert game.sentence == told
    game.back()
    assert game.sentence.startswith("White has no move, and must pass.")


@pytest.mark.parametrize("passing", [["pass"], [None], [(-1, -1)], []])
def test_a_game_of_from_rules_may_pass_or_skip_a_turn(passing):
    """X fills the board, and O never has a move."""

    def result(state, action):
        board, player = state
        if player == "O":
            return board, "X"
        board[action[0]][action[1]] = "X"
        return board, "O" if passing else "X"

    def free(state):
        return [(r, c) for r in range(3) for c in range(3) if not state[0][r][c]]

    start = gt.from_rules(
        initial_state=lambda: ([[None] * 3 for _ in range(3)], "X"),
        player=lambda state: state[1],
        actions=lambda state: passing if state[1] == "O" else free(state),
        result=result,
        terminal=lambda state: not free(state),
        utility=lambda state: 1,
    )
    game = between_people(start, (0, 0))
    if passing:
        assert game.sentence.endswith("O has no move, and must pass.")
        click(game, next(name for name in names(game) if name.endswith(str(passing[0]))))
        assert game.sentence == "O had no move, and passed. X moves again."
    else:
        assert game.sentence == "X played (0, 0). X moves again."
