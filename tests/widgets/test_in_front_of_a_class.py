"""What all widgets share in JupyterLab: keys, typing, the screen, and Colab's rule for messages."""

import pytest
from lab import SCREEN
from playwright.sync_api import expect

import gametree as gt

SETUP = "import asyncio, ipywidgets, gametree as gt\nfrom gametree.games import *\n"
# The height in screen pixels of each piece of text, by that text.
TYPE_SIZES = """(svg) => Object.fromEntries([...svg.querySelectorAll("text")].map((text) => [
    text.textContent, parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a]))"""


@pytest.fixture(scope="module")
def page(lab):
    page, errors = lab.write("", "1"), []
    page.on("pageerror", lambda error: errors.append(error.message))
    yield page
    page.close()
    assert errors == []


@pytest.fixture
def run(lab, page):
    def run(code, says):
        lab.rerun(page, SETUP + code)
        expect(status := page.locator(".gt-widget").get_by_role("status")).to_contain_text(says)
        return status

    return run


def test_no_widget_sends_a_message_unasked(lab, page, run):
    late = "asyncio.get_running_loop().call_later(0.5, setattr, label, 'value', 'after')"
    lab.rerun(page, f"{SETUP}label = ipywidgets.Label('before')\n{late}\nlabel")
    page.wait_for_function("dropped.pop()?.state.value === 'after'")  # so lab.AS_COLAB works
    expect(page.locator(".widget-label")).to_have_text("before")

    status = run("gt.play(Othello(), seconds=0.4)", "Black to move")
    page.get_by_role("button", name="Play d3").click()
    expect(status).to_contain_text("White played")
    run("gt.play(Nim([1, 1, 1]), x='first', o='first')", "from the start")
    run("s = gt.step_through(TextbookTree('[3]'), pace='node')\ns.play()\ns", "Done")
    assert page.evaluate("dropped") == []


def test_typing_replaces_a_leaf_and_escape_cancels(page, run):
    status = run("gt.explore(TextbookTree('[3, 1]'))", "Click a leaf")
    leaf = page.get_by_label("Leaf 1st branch")
    for digit, said in (("4", "from 3 to 4."), ("5", "from 4 to 5.")):
        leaf.click()
        page.keyboard.type(f"{digit}\n")
        expect(status).to_contain_text(said)
    page.keyboard.type("9")
    page.keyboard.press("Escape")
    expect(leaf).not_to_be_focused()
    leaf.click()
    page.keyboard.type("7")
    page.get_by_label("Leaf 2nd branch").click()  # leaving a leaf enters its value
    expect(status).to_contain_text("from 5 to 7.")


def test_typing_replaces_an_answer_and_escape_brings_it_back(page, run):
    status = run("gt.practice(tree='[[4, 12], [2, 5]]')", "Type each")
    (box := page.get_by_label("B", exact=True)).click()
    page.keyboard.type("3\n")
    expect(box).to_have_attribute("data-kind", "wrong")
    box.click()
    page.keyboard.type("4")
    expect(box).to_have_value("4")
    page.keyboard.press("Escape")
    expect(box).to_have_value("3")
    expect(box).to_have_attribute("data-kind", "wrong")
    page.keyboard.type("4\n")
    expect(status).to_contain_text("Next is C")


def test_a_stock_control_keeps_its_keys_from_jupyter(page, run):
    run("gt.play(TicTacToe(), o='human')", "X to move")
    (menu := page.get_by_label("O", exact=True)).focus()
    page.keyboard.press("ArrowDown")
    expect(menu).to_be_focused()
    expect(menu).not_to_have_value("human")
    page.get_by_role("button", name="New game").click()
    page.keyboard.type("ddx")
    expect(page.locator(".jp-Cell")).to_have_count(2)


def test_undo_in_a_widget_leaves_the_code_alone(lab, page):
    lab.rerun(page, SETUP)
    (code := page.locator(".cm-content").first).click()
    page.keyboard.press("Control+End")
    page.keyboard.type("gt.practice(1)")
    page.keyboard.press("Shift+Enter")
    (box := page.get_by_label("E", exact=True)).click()
    for key in ("5", "Control+z", "Control+z", "Control+Shift+ArrowDown"):
        page.keyboard.press(key)
    expect(box).to_have_value("")
    page.get_by_role("button", name="Clear").click()
    for key in ("Control+z", "Control+Shift+ArrowDown"):
        page.keyboard.press(key)
    expect(code).to_contain_text("gt.practice(1)")


@pytest.mark.parametrize("code", ["step_through(TextbookTree(), gt.alpha_beta)", "practice()"])
def test_shift_enter_leaves_the_whole_widget_in_view(lab, page, code):
    lab.rerun(page, "")
    page.locator(".cm-content").first.click()
    page.keyboard.insert_text(SETUP + "\n" * 20 + f"gt.{code}")
    page.keyboard.press("Shift+Enter")
    expect(page.locator(".gt-scene svg")).to_be_visible()
    expect(page.locator(".gt-widget")).to_be_in_viewport(ratio=0.99)


def test_the_stepper_can_be_read_from_the_back_row(page, run):
    run("gt.step_through(TextbookTree(), gt.alpha_beta, pace='node')", "The start")
    page.get_by_role("button", name="Forward").click()
    expect(svg := page.locator(".gt-scene svg")).to_contain_text("best_value = ")
    assert svg.evaluate(TYPE_SIZES)[line := "value ← ALPHA_BETA(board, other, α, β)"] >= 14
    page.keyboard.press("f")
    expect(page.locator(":fullscreen")).to_have_count(1)
    assert svg.evaluate(TYPE_SIZES)[line] >= 19
    page.keyboard.press("f")


@pytest.mark.parametrize("code", ["explore(TextbookTree())", "play(ConnectN(), o='human')"])
def test_a_widget_fills_the_screen_and_takes_clicks_there(page, run, code):
    status = run(f"gt.{code}", "to move")
    small, said = page.locator(".gt-scene").bounding_box(), status.inner_text()
    page.get_by_role("button", name="Full screen").click()
    expect(page.locator(".gt-widget:fullscreen")).to_have_count(1)
    page.locator(".gt-target:not(.gt-idle)").nth(1).click()
    expect(status).not_to_have_text(said)
    large = page.locator(".gt-scene").bounding_box()
    assert large["width"] > 1.15 * small["width"]
    assert large["y"] + large["height"] <= SCREEN["height"]
    page.keyboard.press("f")
    expect(page.locator(":fullscreen")).to_have_count(0)


def test_a_saved_page_says_how_to_start_it_in_jupyterlab(lab, page):
    gt.step_through(gt.games.TextbookTree()).save(lab.folder / "steps.html")
    lab.command(page, "docmanager:open", path="steps.html")
    inside = page.frame_locator(".jp-HTMLViewer iframe")
    expect(inside.get_by_role("main")).to_contain_text("click Trust HTML")
    page.get_by_text("Trust HTML", exact=True).click()
    inside.get_by_role("button", name="Step over").click()
    expect(inside.get_by_role("status")).to_contain_text("Done")
    expect(inside.get_by_text("Trust HTML")).to_have_count(0)
    lab.command(page, "application:close")
