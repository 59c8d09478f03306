import pytest

from gametree.cli import main

CLASSIC = "[[3,12,8],[2,4,6],[14,5,2]]"


@pytest.fixture
def show(capsys):
    def run(*words):
        code = main(["show", *map(str, words)])
        return code, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["-X-/OX-/XOO"], "Value: 1\nBest moves: col 0\nSize: 9 nodes"),
        (["--game", "tictactoe", "-X-/OX-/XOO"], "Size: 12 nodes"),
        (["--depth", 2, "---/-X-/XOO"], "Estimate: 1\nBest moves: col 0; col 2"),
        (["--x/--o/--x", "--algorithm=memoized", "--depth", 1], "Size: 3 nodes"),
        (["---------", "--algorithm", "alpha-beta"], "Size: 532 nodes"),
        (["[[1,2],[3,4]]"], "Value: 3"),
        (["XOX/OX-/O--"], "Best moves: 2,2"),
        (["[[3,12,8],[2,4,6]]", "--algorithm", "alpha-beta"], "<= 2"),
        (["[[3,12,8],[2,4,6]]", "--player", "O"], "Value: 6"),
        (["[[10],[10,0]]", "--algorithm", "alpha-beta", "--no-prune-ties"], "Size: 6 nodes"),
        (["--game", "connect", "--moves", "4455", "--base", 1, "--depth", 3], "Estimate: 100"),
        (["--game", "nim", "1 2 3"], "Value: -1"),
        (["--game", "othello", "--size", 4, "--depth", 2], "Size: 17 nodes"),
        (["MAX[CHANCE[20,2],CHANCE[4,6]]"], "Value: 11"),
        (["[[20,2],[4,6]]", "--levels", "max chance", "--algorithm", "expectimax"], "Value: 11"),
        (["[[20,2],[4,6]]", "--levels", "max chance", "--right-to-left"], "Value: 11"),
        (["[[(1,2),(4,3)],[(6,1),(0,4)]]", "--players", 2], "Value: (4, 3)"),
        ([CLASSIC, "--algorithm", "alpha-beta"], "Looked at 7 of 9 leaves"),
        (["[[10,20],[30,40]]", "--algorithm", "alpha-beta", "--right-to-left"], "Looked at 3 of 4"),
        ([CLASSIC, "--algorithm", "alpha-beta", "--reorder", "best"], "Looked at 5 of 9 leaves"),
        ([CLASSIC, "--algorithm", "alpha-beta", "--reorder", "worst"], "Looked at 9 of 9 leaves"),
        ([CLASSIC, "--algorithm=alpha-beta", "--reorder=best", "--right-to-left"], "at 5 of 9"),
        ([CLASSIC, "--algorithm=alpha-beta", "--reorder=worst", "--right-to-left"], "at 9 of 9"),
    ],
)
def test_the_outline_and_the_value(show, words, expected):
    code, out, _ = show(*words)
    assert code == 0
    assert expected in out


def test_the_guessed_game_is_stated(show):
    assert "--game tictactoe" in show("-X-/OX-/XOO")[2]
    assert show("-X-/OX-/XOO", "--game", "connect")[2] == ""


def test_a_file_from_notepad(show, tmp_path):
    (tmp_path / "board.txt").write_text("-X-\r\nOX-\r\nXOO", encoding="utf-16", newline="")
    assert show(tmp_path / "board.txt") == show("-X-/OX-/XOO")


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("t.svg", b"<svg"),
        ("t.tex", b"% "),
        ("t.html", b"<!DOC"),
        ("t.pdf", b"%PDF"),
        ("t.gif", b"GIF"),
    ],
)
def test_out_writes_each_format(show, tmp_path, name, start):
    assert show("[1]", "--out", tmp_path / name)[0] == 0
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["--game", "connect"], "--depth 3"),
        (["-X-/OX-/XOO", "--depth", -1], "depth must be"),
        (["X---/----/----/---O"], "floating"),
        (["[[1,-1,0],[0,1,0],[0,0,-1]]"], "--game textbook"),
        (["[[1,2],[3"], "bracket"),
        (["[[n/a, 12], [2, 4]]"], "Expected a number"),
        (["// exported\n[[3, 12], [2, 4]]"], "line 1"),
        (["missing.txt"], "no file called"),
        (["-X-/OX-/XOO", "--out", "t.doc"], ".svg"),
        (["--game", "nim", "--connect", 3], "--connect cannot be used with"),
        (["--game", "connect", "--moves", "4455"], "base"),
        ([], "--game"),
        (["MAX[CHANCE[20,2],3]", "--algorithm", "minimax"], "expectimax"),
        (["MAX[CHANCE[20,2],3]", "--algorithm", "alpha-beta"], "expectimax"),
        (["-X-/OX-/XOO", "--reorder", "best"], "textbook"),
        ([CLASSIC, "--intervals"], "--out"),
        ([CLASSIC, "--intervals", "--out", "t.html"], "one picture"),
        ([CLASSIC, "--at-leaves", "10", "--out", "t.svg"], "0 to 9"),
    ],
)
def test_bad_input_gets_one_line_of_advice(show, words, advice):
    code, out, error = show(*words)
    assert (code, out) == (2, "")
    assert advice in error
    assert "Traceback" not in error


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ([CLASSIC, "--edge-labels", "--intervals"], [">d3<", ">[2, 2]<"]),
        ([CLASSIC, "--labels", "L,M,R"], [">M<"]),
        ([CLASSIC, "--algorithm", "alpha-beta", "--at-leaves", "1,7"], ["(b) After 7 of 9"]),
        ([CLASSIC, "--at-step", "0"], ["The start"]),
        (["--game", "tictactoe", "--opening", 2], ["1, then 3, then 12"]),
        (["--game", "tictactoe", "--depth", 2, "--whole"], [">Leaves<"]),
    ],
)
def test_flags_for_figures(show, tmp_path, words, expected):
    assert show(*words, "--out", tmp_path / "t.svg")[0] == 0
    svg = (tmp_path / "t.svg").read_text(encoding="utf-8")
    assert all(text in svg for text in expected)
    assert "below<" not in svg
