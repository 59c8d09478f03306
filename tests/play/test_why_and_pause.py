"""One analysis behind every claim, a computer that can be stopped, and how games end."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from random import Random

import ipywidgets
import pytest
from clicking import between_people, click, names, parts, shown

import gametree as gt
from gametree.engine import STYLES, MoveValue
from gametree.games import Checkers, Chess, ConnectN, Go, Kalah, Nim, Othello, Pig, TicTacToe
from gametree.look import Look
from gametree.widgets.analysis import Analyst
from gametree.widgets.base import SceneView, Sentence
from gametree.widgets.explorer import Explorer
from gametree.widgets.jobs import Stopper
from gametree.widgets.play import players, widget
from gametree.widgets.play.review import Reviewer, badges


@cache
def truth(position):
    """The value, and the moves to the end when the winner hurries."""
    if not position.legal_moves():
        return position.score(), 0
    side = 1 if position.player == gt.X else -1
    results = [truth(position.after(move)) for move in position.legal_moves()]
    value, plies = max(results, key=lambda r: (side * r[0], -side * r[0] * r[1]))
    return value, plies + 1


def test_why_agrees_with_the_values_and_shows_how_a_move_loses(monkeypatch):
    monkeypatch.setattr("gametree.widgets.analysis.QUICK_POSITIONS", 100)
    game = gt.play(ConnectN.from_moves([2, 3, 1, 3, 5, 3, 3, 2]), o="human", seconds=0.5)
    game.show_values()
    lost = re.findall(r"col (\d)</th><td>O wins", shown(game))
    assert 0 < len(lost) < 7
    assert shown(game).count(">loss<") == len(lost) and ">−1<" not in shown(game)
    click(game, "Why?")
    for move in lost:
        click(game, next(name for name in names(game) if name.startswith(f"col {move}: O wins")))
        best, line = next(parts(game, Sentence)).text.split(" With ")
        assert "Best" in best and f"col {move}" not in best
        assert line.startswith(f"col {move}: O wins") and "Best play after it: O\xa0col" in line
    click(game, next(name for name in names(game) if name.startswith("Go to 2.")))
    assert "Every move loses." in next(parts(game, Sentence)).text
    click(game, "Up", "Back to the board")
    assert game.moves == ()


def test_a_line_is_told_only_where_it_starts_and_only_with_the_values():
    game = gt.play(TicTacToe.parse("X--/-O-/--X"), o="human")
    line = "With 0,2: X wins in 4 moves. Best play after it: X\xa02,0 → O"
    click(game, "Why?")
    assert line in shown(game)
    explorer = next(parts(game, Explorer))
    explorer.down((1, 0))
    assert "With 0,2" not in shown(game)
    explorer.up()
    assert line in shown(game)
    next(parts(explorer, ipywidgets.Checkbox)).value = False
    assert "With 0,2" not in shown(game)


@pytest.mark.parametrize("start", [TicTacToe(), Kalah(pits=3, seeds=1), Nim([2, 3])])
@pytest.mark.parametrize("seconds", [0.0005, 30])
def test_all_that_is_called_proved_is_true(start, seconds):
    for seed in range(4):
        analyst, positions, moves = Analyst(seconds), [start], []
        while legal := positions[-1].legal_moves():
            moves.append(Random(seed + 9 * len(moves)).choice(legal))
            positions.append(positions[-1].after(moves[-1]))
        if positions[-1].score():
            _, turn, names_move = Reviewer(positions, moves, analyst).review(Stopper())
            if names_move:
                assert analyst.known(positions[turn])[moves[turn]].winner == positions[-1].score()
        for position in positions[1:-1]:
            for move, worth in analyst.values(position, Stopper()).items():
                if worth.winner:
                    end, line = position, analyst.line(position, move)
                    for step in line:
                        end = end.after(step)
                    assert not end.legal_moves() and end.score() == worth.value
                    assert len(line) == truth(position.after(move))[1] + 1
        assert analyst._proofs
        for position, worth in analyst._proofs.items():
            value, plies = truth(position)
            assert worth.value == value and worth.plies in (None, plies + 1)


def test_beside_estimates_a_result_is_a_word_for_the_mover():
    values = {0: MoveValue(1, True, 2), 1: MoveValue(-1, True, 3), 2: MoveValue(0, True, None)}
    assert [b.text for b in badges(ConnectN(), values).values()] == ["1", "−1", "0"]
    values[3] = MoveValue(-26, False, None)
    texts = [b.text for b in badges(ConnectN().after(3), values).values()]
    assert texts == ["loss", "win", "tie", "−26"]


def test_undo_at_an_earlier_position_keeps_the_game():
    moves = ((0, 0), (0, 1), (1, 1), (2, 2), (2, 0), (1, 0), (0, 2))
    game = between_people(TicTacToe(), *moves)
    click(game, "Go to that move", "Undo")
    assert (game.moves, game.position) == (moves, TicTacToe())


@pytest.mark.parametrize("style", [style for style in STYLES if style != "mcts"])
def test_a_style_plays_as_choose_move_does(style):
    position = Nim([1, 2, 3])
    for seed in range(3):
        expected = gt.choose_move(position, style=style, seed=seed, seconds=30)
        assert players.move_of(style, position, 30, seed, [], Stopper()) == expected


async def until(game, is_so):
    """Ask for the game's next step, as its browser would, until `is_so()`."""
    async with asyncio.timeout(60):
        while not is_so():
            game._presence.ring(game._presence.alarm["ticket"])
            await asyncio.sleep(0.01)


def in_a_notebook(cell):
    """Playwright leaves a loop running in the main thread."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(lambda: asyncio.run(cell())).result()


def spins(board, player):
    while True:
        pass


@pytest.mark.parametrize("player", ["quickest", "mcts", spins])
def test_pause_ends_a_long_think(player):
    async def cell():
        game = gt.play(Othello(), o=player, seconds=1000)
        click(game, "Play d3")
        thread = game._background._thread
        await asyncio.sleep(0.1)
        assert game.sentence == "White is thinking…" and "Play c3" not in names(game)
        click(game, "Pause")
        assert "Let White move" in names(game) and "Play c3" in names(game)
        await until(game, lambda: not thread.is_alive())
        await asyncio.sleep(0.05)
        assert (game.moves, game.sentence) == (("d3",), "Black played d3. White to move.")

    in_a_notebook(cell)


def test_with_no_threads_a_pause_during_a_think_stops_that_move(monkeypatch):
    monkeypatch.setenv("GAMETREE_RUNNER", "in-process")
    monkeypatch.setattr(widget, "SECONDS_BETWEEN_MOVES", 0)
    monkeypatch.setattr("gametree.widgets.jobs.Thread", None)

    async def cell():
        def think(*arguments):
            said.append(game.sentence)
            if len(said) == 2:
                asyncio.get_running_loop().call_soon(click, game, "Pause")
            return players.move_of(*arguments)

        monkeypatch.setattr(widget, "move_of", think)
        said, game = [], gt.play(Nim([1, 1, 1]), x="first", o="random")
        await until(game, lambda: "Let O move" in names(game))
        game._presence.ring(game._presence.alarm["ticket"])
        assert len(game.moves) == 1 and "has to wait" in said[1]
        click(game, "Let O move")
        await until(game, lambda: "losing position from the start" in game.sentence)

    in_a_notebook(cell)


def test_a_click_that_was_overtaken_is_dropped():
    game = gt.play(ConnectN(rows=4, columns=4), seconds=0.02)
    view = next(parts(game, SceneView))
    seen = view.picture["number"]
    for key in ("0,0", "0,0", "0,1"):
        view.receive("click", key, {}, seen)
    assert len(game.moves) == 2
    view.receive("click", "0,0", {}, view.picture["number"])
    assert len(game.moves) == 4


def test_what_a_player_prints_is_shown_even_if_it_crashes():
    def talks(board, player):
        print("<b>", len(board.legal_moves()))
        return board.legal_moves()[7]

    game = gt.play(TicTacToe(), o=talks)
    game.move((0, 0))
    assert "talks() printed, for move 2:<pre>&lt;b&gt; 8" in shown(game)
    game.move((0, 1))
    assert "IndexError" in game.sentence and "for move 4:<pre>&lt;b&gt; 6" in shown(game)
    game.new_game()
    assert "printed" not in shown(game)


@dataclass(frozen=True)
class Pins(gt.Position):
    pins: str = "I" * 69 + "Z"
    player: str = gt.X

    def legal_moves(self):
        return [at for at, pin in enumerate(self.pins) if pin != "-"][-2:]

    def after(self, move):
        pins = f"{self.pins[:move]}-{self.pins[move + 1 :]}"
        return replace(self, pins=pins, player=gt.other(self.player))

    def score(self):
        return 0

    def move_cells(self, move):
        return [[0, move]]

    def __str__(self):
        return self.pins


class DrawnPins(Pins):
    def look(self, last_move=None):
        return Look("grid", [list(self.pins)], [] if last_move is None else [[0, last_move]])


@pytest.mark.parametrize("start", [Pins(), DrawnPins("XXO")])
def test_lists_do_as_well_as_tuples(start):
    game = between_people(start)
    click(game, f"Play {start.legal_moves()[0]}")
    assert game.moves == (start.legal_moves()[0],)
    assert not [b for b in parts(game, ipywidgets.Button) if b.tooltip.startswith("Play")]


def test_a_long_text_is_drawn_whole():
    game = between_people(Pins())
    for svg in (shown(game), game.still().svg()):
        assert "I" * 69 + "Z" in "".join(re.findall(r">([^<]*)</text>", svg))


def test_kalah_marks_the_pit_of_whoever_sowed():
    game = between_people(Kalah(), 2)
    assert game._record.look.marked == ((1, 3),)  # and it is X's turn again
    game.move(0)
    game.move(2)
    assert game._record.look.marked == ((0, 4),)
    assert shown(game).count("#ffe066") == game.still().svg().count("#ffe066") == 1


@pytest.mark.parametrize(
    ("kind", "text", "sentence"),
    [
        (Chess, "7k/5Q2/6K1/8/8/8/8/8 b", "A tie: stalemate."),
        (Chess, "7k/6Q1/6K1/8/8/8/8/8 b - - 100 90", "White has won: checkmate."),
        (Chess, "7k/8/6K1/8/8/8/8/B7 b", "A tie: too little material to mate."),
        (Chess, "7k/8/6K1/8/8/8/8/R7 b - - 100 90", "A tie: fifty moves each with no capture"),
        (Chess, ["Nf3", "Nf6", "Ng1", "Ng8"] * 2, "A tie: threefold repetition."),
        (Othello, "XXXX/XOOO/OOOO/OOOO", "White has won: 11 discs to 5."),
        (Othello, "XXX-/----/----/---O", "Black has won: neither side can move, with 3 discs to 1"),
        (Go, "-X-/-X-/-XO komi=6.5", "Black's area is 6 and White's 1 plus 6.5 komi."),
        (Checkers, "W:W:B1", "Black has won: White has no pieces left."),
        (Checkers, "W:W5:B1", "Black has won: White cannot move."),
        (Checkers, "W:WK20:BK1 quiet=80", "A tie: 40 moves each with no jump and no man moved."),
        (Kalah, "(3) 1 1 / 0 0 (4)", "O has won: 5 seeds to 4."),
        (Pig, "38 9 pot=4", "X has won: the goal of 40 is reached, with 42 points to 9."),
        (Pig, "1 1 left=0", "A tie: no turn is left, with 1 point to 1."),
    ],
)
def test_an_ending_has_its_reason_and_count(kind, text, sentence):
    if kind is Chess:
        pytest.importorskip("chess")
    position = kind.parse(text) if isinstance(text, str) else kind.from_moves(text)
    position = position.after("pass").after("pass") if kind is Go else position
    assert sentence in between_people(position).sentence


def test_undo_takes_back_one_move_that_was_made_for_the_computer():
    game = gt.play(TicTacToe(), o="first")
    game.move((1, 1))
    game.back()
    game.move((2, 2))
    game.undo()
    assert game.moves == ((1, 1),)


def test_why_draws_the_best_move_beside_the_blunder():
    pytest.importorskip("chess")
    game = gt.play(Chess.parse("7k/P7/6K1/8/8/8/8/8 w - - 0 1"), o="human", seconds=0.2)
    game.move(next(m for m in game.position.legal_moves() if game.position.move_name(m) == "a8=N"))
    click(game, "Why?")
    assert {"a8=Q#", "a8=N"} <= {name.split(":")[0] for name in names(game)}
