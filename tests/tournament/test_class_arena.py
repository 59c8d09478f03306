"""`gametree arena`, from a download to a page that is driven in a browser."""

import csv
import json
import re
from collections import Counter
from hashlib import sha256

import pytest
from homework import notebook, write_files
from lab import SCREEN, serious_findings
from playwright.sync_api import expect

import gametree as gt
from gametree.cli import main
from gametree.course.arena.matches import match_path, pairings

PLAYER = "def my_player(board, player):\n    return {}"
HOSTILE = "<img src=x>$"
CLASS = {
    "Student A": {
        "hw.ipynb": notebook("1 / 0", "import mine", PLAYER.format("mine.choose(board)")),
        "mine.py": "import gametree as gt\ndef choose(board):\n"
        "    return gt.build_tree(board.position).best_moves[int(open('n.txt').read())]",
        "n.txt": "0",
    },
    "Student B": {"hw.py": "def my_player(board):\n    return board.legal_moves()[0]"},
    "Student C": {"hw.py": f"def my_player(board, player):\n    raise ValueError({HOSTILE!r})"},
    "Student D": {"hw.py": "def my_player(board):\n    return board.position.estimate()"},
    "Student E": {"hw.py": "def my_player(board, player):\n    raise NotImplementedError"},
    "Student F": {"hw.pdf": ""},
}


def hold(home, *more):
    words = "--function my_player --rows 3 --columns 3 --connect 3 --openings 1 --seconds 60"
    return main(["arena", str(home / "class"), "--out", str(home / "out"), *words.split(), *more])


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("arena")
    for number, (student, files) in enumerate(CLASS.items()):
        write_files(home / "class" / f"{student}_{number}_assignsubmission_file", files)
    assert hold(home) == 0
    return home


def standings(home):
    text = (home / "out" / "standings.csv").read_text("utf-8-sig")
    return {row["student"]: row for row in csv.DictReader(text.splitlines())}


def test_each_player_runs_in_its_own_folder_and_a_crash_forfeits(home):
    rows = standings(home)
    assert sorted(rows) == list(CLASS)[:4]
    assert (rows["Student A"]["lost"], rows["Student C"]["forfeits"]) == ("0", "6")
    assert list(rows)[-1] == "Student C"
    assert [rows[f"Student {letter}"]["taken for"] for letter in "ABD"] == [
        *("player", "player", "heuristic")
    ]


def test_only_what_is_missing_or_changed_is_played_again(home, capsys):
    before = standings(home)
    min((home / "out" / "matches").iterdir()).write_text("{")
    assert hold(home) == 0
    said = capsys.readouterr().out
    assert "4 entrants played 12 games (10 in an earlier run)" in said
    assert "Student E did not play: my_player is not written yet" in said
    assert standings(home) == before
    write_files(home / "class" / "Student B_1_assignsubmission_file", {"new.txt": ""})
    assert hold(home) == 0
    assert "(6 in an earlier run)" in capsys.readouterr().out


@pytest.mark.parametrize("suffixes", [("", ""), ("player", ""), ("player", "player")])
def test_a_saved_match_is_found_under_each_name_of_format_1(tmp_path, suffixes):
    pair, fingerprints = ("a", "b"), {"a": "1", "b": "2"}
    terms = (pair, "1" + suffixes[0], "2" + suffixes[1])
    saved = tmp_path / f"{sha256(ascii(terms).encode()).hexdigest()[:32]}.json"
    saved.touch()
    assert match_path(tmp_path, pair, fingerprints, {"a": "player", "b": "player"}) == saved
    assert match_path(tmp_path, pair, fingerprints, {"a": "player", "b": "heuristic"}) != saved


def test_the_page_shows_a_students_text_as_text(home):
    page = (home / "out" / "arena.html").read_text("utf-8")
    assert "img src=x" in page and "<img" not in page


def test_a_game_can_be_replayed(home, browser):
    page, errors = browser.new_page(viewport=SCREEN), []
    page.on("pageerror", lambda error: errors.append(error))
    page.goto((home / "out" / "arena.html").as_uri())
    page.get_by_role("button", name="Student C").click()
    expect(page.locator("#game option")).to_have_count(6)
    expect(page.locator("#status")).to_contain_text(f"Student C forfeits: ValueError: {HOSTILE}")
    page.get_by_role("button", name="Start").click()
    expect(page.locator("#board svg")).to_have_attribute("aria-label", re.compile("^---/---/---, "))
    page.get_by_role("button", name="Next").click()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#status")).to_contain_text("Move 2 of")
    assert Counter(page.locator("#board svg").get_attribute("aria-label")[:11]) == Counter(
        "XO-------//"
    )
    assert errors == serious_findings(page, "main") == []

    # On a small screen, all the columns and the whole replay are in view together.
    for width, height in ((1024, 768), (1093, 500)):
        page.set_viewport_size({"width": width, "height": height})
        page.get_by_role("button", name="Student A").click()
        for part in ("#viewer", ".ranking tr:first-child", ".chosen"):
            expect(page.locator(part)).to_be_in_viewport(ratio=0.999)
        assert page.get_by_role("button", name="Student A").bounding_box()["height"] < 30


@pytest.mark.parametrize("size, opponents, each", [(100, 10, 10), (8, 3, 3), (7, 3, 4), (5, 10, 4)])
def test_all_meet_as_many_opponents(size, opponents, each):
    names = [f"student-{number}" for number in range(size)]
    pairs = pairings(names, opponents, 0)
    assert len(set(pairs)) == len(pairs)
    assert Counter(name for pair in pairs for name in pair) == dict.fromkeys(names, each)


def test_a_late_entrant_leaves_most_matches_as_they_were():
    names = [f"student-{number}" for number in range(100)]
    assert len(set(pairings([*names, "late"], 10, 0)) - set(pairings(names, 10, 0))) == 10


def test_a_function_that_could_be_either_plays_once_it_is_declared(tmp_path, capsys):
    write_files(tmp_path, {f"class/{name}.py": "def my_player(board): return 1" for name in "ab"})
    assert hold(tmp_path) == 2
    assert "--kind player or --kind heuristic" in capsys.readouterr().err
    assert hold(tmp_path, "--kind", "heuristic") == 0
    assert [row["taken for"] for row in standings(tmp_path).values()] == ["heuristic"] * 2


def test_a_tournament_in_which_every_game_is_forfeited_has_no_table(tmp_path, capsys):
    write_files(tmp_path, {f"class/{name}.py": PLAYER.format("(0, 0)") for name in "ab"})
    assert hold(tmp_path) == 2
    assert "was forfeited" in capsys.readouterr().err
    assert not (tmp_path / "out" / "standings.csv").exists()
    lost = {name: lambda board, player: (9, 9) for name in "ab"}
    results = gt.arena(lost, gt.games.TicTacToe(), openings=1, puzzles=False)
    assert [row.score for row in results.standings] == [0, 0]


def test_the_game_is_the_assignments_and_an_edited_table_is_kept(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    cells = ["from gametree.games import *", "demo = ConnectN()", PLAYER.format("None")]
    write_files(tmp_path, {f"class/{n}.py": PLAYER.format("board.legal_moves()[0]") for n in "ab"})

    def play(cell, *more):
        write_files(tmp_path, {"hw.ipynb": notebook(*cells, cell)})
        words = "arena class --function my_player --assignment hw.ipynb --openings 1 --seconds 60"
        return main([*words.split(), *more]), "".join(capsys.readouterr())

    status, said = play("gt.play(TicTacToe(rows=4), o=my_player)")
    assert status == 0 and "TicTacToe (4 rows and 3 columns" in said
    status, said = play("gt.play(Nim([3, 4]), o=my_player)")
    assert status == 0 and "The game was Nim" in said
    status, said = play("TicTacToe()")
    assert status == 2 and "--game" in said
    write_files(tmp_path, {"arena/standings.csv": "my prizes"})
    assert play("")[0] == 2 and (tmp_path / "arena" / "standings.csv").read_text() == "my prizes"
    assert play("", "--overwrite")[0] == 0


def test_too_few_entrants_are_explained(tmp_path, capsys):
    write_files(tmp_path, {"class/a.py": PLAYER.format(0), "class/b.py": "def my_player(:"})
    assert hold(tmp_path) == 2
    assert "b: there is a syntax error in b.py, line 1" in capsys.readouterr().err


def test_the_page_calls_only_the_opening_dealt_even_when_it_is_short(tmp_path):
    first = PLAYER.format("board.legal_moves()[0]")
    write_files(tmp_path, {f"class/{name}.py": first for name in "ab"})
    for _ in ("played", "resumed"):
        assert hold(tmp_path, "--rows", "1", "--columns", "2") == 0  # the second move ends it
        page = (tmp_path / "out" / "arena.html").read_text("utf-8")
        games = json.loads(page.split('id="data">')[1].split("</script>")[0])["games"]
        assert [(game["dealt"], len(game["moves"])) for game in games] == [(1, 2)] * 2


@pytest.mark.parametrize("connect", [3, 4])
def test_a_board_on_which_nobody_can_win_is_pointed_out(tmp_path, capsys, connect):
    first = PLAYER.format("board.legal_moves()[0]")
    write_files(tmp_path, {f"class/{name}.py": first for name in "ab"})
    board = ["--rows", "3", "--columns", "3", "--connect", str(connect)]
    assert hold(tmp_path, *board) == main(["show", "--game", "connect", *board]) == 0
    assert capsys.readouterr().err.count("Nobody can get") == 2 * (connect == 4)
    assert f"takes {connect} in a row" in (tmp_path / "out" / "arena.html").read_text("utf-8")
