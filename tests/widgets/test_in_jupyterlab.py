"""Every widget in real JupyterLab. The tests share one page, because opening one is slow."""

import re
import time
from functools import partial
from importlib.util import find_spec

import nbformat
import pytest
from geometry import assert_apart_and_inside
from lab import SCREEN, finish, point_on, serious_findings
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from gametree.widgets import front
from gametree.widgets.answers import read_answer

SETUP = """import gametree as gt
from gametree.games import *
first, second = ConnectN.parse("-X-/OX-/XOO"), ConnectN.parse("---/-X-/XOO")
"""
BOXES = """svg => {
    const frame = svg.getBoundingClientRect();
    const boxes = (selector) => [...svg.querySelectorAll(selector)]
        .map((element) => element.getBoundingClientRect())
        .map((r) => [r.x - frame.x, r.y - frame.y, r.right - frame.x, r.bottom - frame.y]);
    return [boxes(".gt-board"), boxes("text"), frame.width, frame.height];
}"""


def press(page, name):
    page.locator(".gt-widget").get_by_role("button", name=name, exact=True).press("Enter")


def assert_fit_for_a_class(page):
    boards, words, width, height = page.eval_on_selector(".gt-scene svg", BOXES)
    assert_apart_and_inside(boards, width, height)
    for box in words:
        assert_apart_and_inside([box], width, height)
    assert page.locator(".gt-widget").bounding_box()["height"] <= SCREEN["height"] - 110
    # The slider's handle is ipywidgets' own markup, and has no name in any notebook.
    assert [f for f in serious_findings(page, ".gt-widget") if "noUi" not in f[1]] == []


@pytest.fixture(scope="module")
def one_page(lab):
    yield (page := lab.run(SETUP))
    page.close()


@pytest.fixture
def rerun(lab, one_page):
    """Run code in the one cell of a page that the tests share."""

    def run(code, says):
        lab.rerun(one_page, SETUP + code)  # an earlier test may have restarted the kernel
        expect(sentence := one_page.locator(".gt-sentence")).to_contain_text(says)
        expect(one_page.locator(".gt-scene svg")).to_be_visible()
        return one_page, sentence

    return run


def click_drawn(page, selector, place):
    """Click where a shape is painted, whatever lies over it."""
    page.mouse.click(*point_on(page, selector, place))


def test_explore(rerun):
    page, sentence = rerun("gt.explore(ConnectN(), depth=3)", "399 nodes")
    click_drawn(page, ".gt-board", 0)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(sentence).to_contain_text("O to move, with 56 nodes below. The estimate is 0.")
    assert_fit_for_a_class(page)
    click_drawn(page, ".gt-board", 2)
    expect(sentence).to_contain_text("X to move, with 7 nodes below.")
    press(page, "Up")
    press(page, "Up")
    expect(sentence).to_contain_text("399 nodes")
    press(page, "col 3")
    page.get_by_label("Values").uncheck()
    expect(sentence).to_have_text("O to move, with 56 nodes below.")


def test_changing_a_leaf(rerun):
    page, sentence = rerun("gt.explore(gt.games.TextbookTree())", "Click a leaf")
    page.get_by_label("Alpha-beta", exact=True).check()
    expect(picture := page.locator(".gt-scene svg")).to_contain_text("Looked at 7 of 9")
    click_drawn(page, ".gt-board", 6)
    page.keyboard.type("9\n")
    expect(sentence).to_have_text("The value at the root goes from 3 to 4.")
    expect(picture).to_contain_text("Looked at 9 of 9")
    page.keyboard.press("Tab")
    page.keyboard.type("-1/2")
    page.keyboard.press("Shift+Tab")
    expect(picture).to_contain_text("−0.5")
    page.keyboard.type(">3\n")
    expect(sentence).to_contain_text("A leaf needs a number")
    assert_fit_for_a_class(page)


def test_compare_heuristics(rerun):
    page, sentence = rerun("gt.compare_heuristics(second, depth=1)", "At depth 1")
    page.locator(".gt-widget").get_by_role("slider").press("ArrowRight")
    expect(sentence).to_contain_text("underrates col 1")
    expect(page.locator(".gt-scene svg")).to_have_accessible_name(re.compile("underrates col 1"))
    click_drawn(page, ".gt-board", 1)
    expect(sentence).to_contain_text("after col 0, O would play")
    assert_fit_for_a_class(page)
    press(page, "Up")
    expect(sentence).to_contain_text("underrates col 1")


def test_practice(rerun):
    page, sentence = rerun("gt.practice(1)", "Tree 1.")
    page.get_by_label("E", exact=True).click()
    page.keyboard.type("7\n")
    expect(sentence).to_contain_text("max(7, 8) = 8. 7 is what the other player would pick.")
    page.keyboard.press("Backspace")
    page.keyboard.type("8\n")
    expect(page.get_by_label("F", exact=True)).to_be_focused()
    click_drawn(page, "polyline[fill=none]", 4)
    expect(page.get_by_role("checkbox", name="Edge to F")).to_be_checked()
    page.keyboard.press("Enter")
    expect(sentence).to_contain_text("Next is B")
    page.get_by_role("checkbox", name="α and β").check()
    page.get_by_label("α at A").click()
    page.keyboard.type("-inf\n")
    expect(page.get_by_label("β at A")).to_be_focused()
    assert_fit_for_a_class(page)
    press(page, "New tree")
    expect(sentence).to_contain_text("Tree 2.")
    expect(page.get_by_label("E", exact=True)).to_have_value("")


def test_a_whole_sheet_from_the_keyboard(rerun):
    page, sentence = rerun("gt.practice(tree='[[3, 12], [2, 4]]')", "Type each")
    page.get_by_label("B", exact=True).focus()
    for key in ("3", "Tab", "<", "=", "2", "Tab", "3", "Enter"):
        page.keyboard.press(key)
    expect(sentence).to_contain_text("The values are right")
    for key in ["Tab"] * 6 + ["Space"]:
        page.keyboard.press(key)
    expect(page.get_by_label("d", exact=True)).to_be_checked()
    page.keyboard.press("Enter")
    expect(sentence).to_contain_text("All right")


def test_a_wide_sheet_scrolls_to_the_next_box(rerun):
    code = "gt.practice(tree=[[[[1, 2, 3]] * 3] * 3] * 3, windows=True)"
    page, _ = rerun(code, "called with")
    page.get_by_label("AN", exact=True).press("Enter")
    expect(page.get_by_label("α at A", exact=True)).to_be_focused()
    expect(page.get_by_label("α at A", exact=True)).to_be_in_viewport()


def test_the_sheet_reads_answers_as_the_stepper_does(one_page):
    signs = ["", "=", "==", ">", "<=", "≤ ", "=>", "≈", "<>"]
    words = ["7/3", "7 / 3", "2,33", "2.3", "2.334", "− 5", "–5", "５", "05", "5.", "5e0", "0.00"]
    words += ["∞", "-INF", "nan", "1/0", "5 5", "50%", "", "(5, −5)", "5;-5", "1e999", "٥"]
    words += ["-math.inf", "-\\infty"]
    cases = [
        (sign + word, numbers, bound)
        for sign in signs
        for word in words
        for numbers in (["5"], ["-5"], [str(7 / 3)], ["0.001"], ["-Infinity"], ["5", "-5"])
        for bound in ("=", "<=")
    ]
    script = "return cases.map(([typed, numbers, bound]) => mark(typed, { numbers, bound }))"
    marks = one_page.evaluate(f"(cases) => {{ {front.source('answers.js')}; {script} }}", cases)
    assert {*marks} == {True, False, None}
    for (text, numbers, bound), mark in zip(cases, marks, strict=True):
        answer = read_answer(text, len(numbers))
        ours = answer and answer.agrees(tuple(map(float, numbers))) and answer.sign in ("", bound)
        assert ours == mark, (text, numbers, bound)


def resize(page, width, height):
    """Change the window's size, and wait until JupyterLab has laid itself out again."""
    page.set_viewport_size({"width": width, "height": height})
    page.wait_for_function(
        """([width, height]) => {
            const bar = document.querySelector("#jp-bottom-panel").getBoundingClientRect();
            return Math.abs(bar.right - width) < 2 && Math.abs(bar.bottom - height) < 2;
        }""",
        arg=[width, height],
    )


def assert_fits_small_screens(page, *parts):
    """The whole widget can be in view at once, and none of `parts` is cut off inside it."""
    size, widget = page.viewport_size, page.locator(".gt-widget").first
    for width, height in ((1024, 768), (1093, 500)):
        resize(page, width, height)
        page.wait_for_function(
            """(widget) => {
                widget.scrollIntoView();
                const room = widget.closest(".jp-WindowedPanel-outer");
                return widget.offsetHeight <= room.clientHeight + 2;
            }""",
            arg=widget.element_handle(),
        )
        for part in parts:
            expect(part).to_be_in_viewport(ratio=0.95)
    resize(page, **size)


def test_a_game_by_mouse_and_keyboard(rerun):
    page, _ = rerun("gt.play(ConnectN(rows=3, columns=3, connect=3), o='human')", "X to move.")
    widget = page.locator(".gt-widget").first
    status = widget.get_by_role("status")
    expect(status).to_have_text("X to move.")
    box = widget.bounding_box()
    assert box["x"] + box["width"] <= 1280
    assert box["height"] <= 560

    # A click low down on the picture's first column finds that column's button.
    board = widget.locator(".gt-board").bounding_box()
    page.mouse.click(board["x"] + board["width"] * 0.2, board["y"] + board["height"] * 0.8)
    expect(status).to_contain_text("X played col 0")
    for key, played in (
        ("Tab Enter", "O played col 1"),
        ("Shift+Tab Space", "X played col 0"),
        ("Tab Tab Enter", "O played col 2"),
        ("Shift+Tab Shift+Tab Enter", "X has won. O lost the game with move"),
    ):
        for press in key.split():
            page.keyboard.press(press)
        expect(status).to_contain_text(played)
    # The mouse is still over the first column, which no longer offers a move.
    expect(widget.locator(".gt-target:hover")).to_have_css("box-shadow", "none")
    moves = widget.get_by_label("Moves", exact=True)
    expect(moves).to_have_value("5. X: col 0")

    # Why? goes back to the move that lost, and fits a laptop's window.
    widget.get_by_role("button", name="Why?").click()
    expect(status).to_contain_text("O lost the game with move 2 (col 1).")
    expect(widget.get_by_role("img", name="Game tree")).to_contain_text(
        "the line that is explained"
    )
    assert_fits_small_screens(page)
    widget.get_by_role("button", name="Back to the board").click()
    moves.select_option("5. X: col 0")
    widget.get_by_role("button", name="Go to that move").click()
    expect(widget.get_by_label("Values of the moves")).to_contain_text("X wins in")
    assert serious_findings(page, ".gt-widget") == []
    moves.select_option("Start")
    expect(status).to_contain_text("the next move was col 0")

    # With nobody playing, the game runs by itself.
    widget.get_by_role("button", name="New game").click()
    for side in "XO":
        widget.get_by_label(side, exact=True).select_option("computer: first")
    expect(status).to_contain_text("A tie. Nobody missed a win")


# A game, and each click on its drawn board, as shares of its width and height, or on a button.
CLICKS = [
    ("ConnectN()", [(0.06, 0.9)], "X played col 0"),
    ("ConnectN()", [(0.94, 0.1)], "X played col 6"),
    ("TicTacToe()", [(0.7, 0.7)], "X played 2,2"),
    ("Nim()", [(0.82, 0.7)], "X played C-1"),
    ("Othello()", [(0.52, 0.73)], "Black played e6"),
    ("Checkers()", [(0.9, 0.35), (0.85, 0.4)], "Black played 12-16"),
    ("Go(size=9)", [(0.97, 0.97)], "Black played J1"),
    ("Kalah()", [(0.82, 0.8)], "X played pit 5"),
    ("Pig()", [(0.86, 0.5)], "X played roll"),
    ("Pig.parse('3 4 pot=5 left=3')", [(0.3, 0.72)], "O played hold"),
    ("Othello.parse('XO--/----/XO--/----')", [(0.62, 0.12)], "White has no move, and must pass"),
]
if find_spec("chess"):
    CLICKS += [
        ("Chess()", [(0.85, 0.89), (0.65, 0.65)], "White played Nf3"),
        ("Chess.parse('8/P7/8/7k/8/8/8/K7 w')", [(0.06, 0.2), (0.06, 0.06), "a8=Q"], "played a8=Q"),
    ]
GAMES = """
import ipywidgets
games = [gt.play(start, o="human", seconds=0.05) for start in ({})]
thinker = gt.play(Othello(), seconds=1000)
games += [gt.play(Go(size=3), o="human"), thinker]
choice = ipywidgets.Dropdown(options=range(len(games)), description="Game")
box = ipywidgets.VBox([games[0], choice])
def change(_):
    games[choice.value].new_game()
    box.children = [games[choice.value], choice]
choice.observe(change, "value")
box
"""


@pytest.fixture
def tap(one_page):
    """Touch a point of the shared page. Afterwards the page is a projector's screen again."""
    touch = one_page.context.new_cdp_session(one_page)
    touch.send("Emulation.setTouchEmulationEnabled", {"enabled": True})

    def tap(x, y):
        for kind, points in (("touchStart", [{"x": x, "y": y}]), ("touchEnd", [])):
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    yield tap
    touch.send("Emulation.setTouchEmulationEnabled", {"enabled": False})
    one_page.set_viewport_size(SCREEN)


def test_clicks_and_taps_land_on_what_is_drawn(rerun, tap):
    page, _ = rerun(GAMES.format(", ".join(start for start, _, _ in CLICKS)), "X to move.")
    status = page.locator(".gt-widget").get_by_role("status")

    def choose(number):
        old = page.locator(".gt-widget").element_handle()  # the status is replaced more often
        page.get_by_label("Game", exact=True).select_option(str(number))
        old.wait_for_element_state("hidden")

    def press(how, across, down):
        how(*point_on(page, ".gt-board", across=across, down=down))

    for number, (_, places, played) in enumerate(CLICKS):
        if number:
            choose(number)
        for width, height, how in ((1280, 585, page.mouse.click), (1093, 500, tap)):
            resize(page, width, height)
            expect(status).to_have_text(re.compile(r"^\w+ to move"))
            for place in places:
                if isinstance(place, str):
                    expect(choices := page.locator(".gt-moves button")).to_have_count(4)
                    assert_fits_small_screens(page, *choices.all())
                    page.get_by_role("button", name=place).click()
                else:
                    press(how, *place)
            expect(status).to_contain_text(played)
            if how is not tap:
                page.get_by_role("button", name="New game").click()
        if number:  # the first game is needed again below, without its values
            page.get_by_label("Values", exact=True).check()
            expect(page.locator(".gt-busy")).to_have_count(0)
            expect((rows := page.locator(".gt-values tr")).first).to_be_visible()
            assert_fits_small_screens(page, rows.nth(min(7, rows.count()) - 1))

    # A double click is one move, on a button too.
    choose(len(CLICKS))
    page.get_by_role("button", name="pass").dblclick(delay=100)
    expect(status).to_have_text("Black passed. White to move.")
    press(page.mouse.click, 0.5, 0.5)
    expect(status).to_have_text("White played B2. Black to move.")
    choose(0)
    press(partial(page.mouse.dblclick, delay=100), 0.5, 0.5)
    expect(status).to_have_text("X played col 3. O to move.")
    press(page.mouse.click, 0.06, 0.5)
    expect(status).to_have_text("O played col 0. X to move.")

    # A long think shows a sign of progress, and can be paused.
    choose(len(CLICKS) + 1)
    page.get_by_role("button", name="Play d3").click()
    expect(page.locator(".gt-busy").get_by_role("status")).to_have_text("White is thinking…")
    page.get_by_role("button", name="Pause").click()
    expect(status).to_have_text("Black played d3. White to move.")
    expect(page.locator(".gt-busy")).to_have_count(0)


def test_the_stepper_follows_the_theme_and_outlives_its_kernel(lab, rerun):
    page, sentence = rerun("gt.step_through(first)", "The start")
    still, note = page.locator("img.gt-picture"), page.get_by_text("from the top of the notebook")
    expect(still).to_be_hidden()
    press(page, "Step over")
    expect(sentence).to_contain_text("Done: the value is 1")
    assert_fit_for_a_class(page)
    lab.command(page, "apputils:change-theme", theme="JupyterLab Dark")
    expect(page.locator(".gt-scene svg > rect").first).to_have_css("fill", "rgb(17, 20, 24)")
    assert_fit_for_a_class(page)
    lab.command(page, "apputils:change-theme", theme="JupyterLab Light")

    finish(page, "() => jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    for visible in (still, note):
        expect(visible).to_be_visible()
    expect(sentence).to_be_hidden()
    lab.command(page, "docmanager:save")
    saved = nbformat.read(lab.folder / page.url.split("/")[-1].split("?")[0], 4)
    saved.cells[0].metadata.pop("trusted", None)
    saved.cells[0].source += " "  # so that no signature vouches for it
    nbformat.write(saved, lab.folder / "reopened.ipynb")
    reopened = lab.open("reopened.ipynb")
    exported = lab.browser.new_context(offline=True).new_page()
    exported.set_content(HTMLExporter().from_notebook_node(saved)[0])
    for reader in (reopened, exported):
        picture = reader.get_by_alt_text("Game tree of 9 nodes")
        expect(picture).to_be_visible()
        assert picture.evaluate("image => image.naturalHeight") > 400
        reader.close()


def test_the_kernel_is_usable_after_an_interrupt(lab):
    """A file shows that the search has begun: a busy kernel's prints may come late, or in parts."""
    (lab.folder / "began").unlink(missing_ok=True)  # from an earlier try
    searching = "open('began', 'w').close()\nwhile True: gt.trace(TicTacToe(), gt.minimax)"
    page = lab.write(SETUP + searching, "print(len(gt.trace(first, gt.minimax)), 'calls')")
    page.evaluate("void jupyterapp.commands.execute('notebook:run-cell-and-select-next')")
    deadline = time.monotonic() + 60
    while not (lab.folder / "began").exists():
        assert time.monotonic() < deadline
        page.wait_for_timeout(100)
    page.wait_for_timeout(3_000)  # past the unwatched run, and into the recorded one
    lab.command(page, "notebook:interrupt-kernel")
    outputs = page.locator(".jp-OutputArea")
    expect(outputs.first).to_contain_text("KeyboardInterrupt")
    # Just after an error, the kernel aborts the requests that it gets. Such a cell has no output.
    for _ in range(5):
        page.wait_for_timeout(1_000)
        lab.command(page, "notebook:run-cell")
        if outputs.last.inner_text().strip():
            break
    expect(outputs.last).to_have_text("9 calls")
