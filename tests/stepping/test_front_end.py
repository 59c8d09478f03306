"""The same keys and clicks on the live stepper, and on the saved page."""

import pytest
from firefox import find_firefox, firefox
from geometry import assert_apart_and_inside
from lab import SCREEN, serious_findings
from playwright.sync_api import expect

import gametree as gt

TITLE = "<b>50%_a</title>"
CALLS = {
    "keys": """gt.step_through(gt.games.TextbookTree(
        {"<b>": {"</script>": [3, 12], "$x$": [2, 4]}}), gt.alpha_beta, title=TITLE)""",
    "asking": """gt.step_through(gt.games.TextbookTree("[[[5], [6, 7]], [[-1], 9]]"),
        gt.alpha_beta, predict=True, pace="node")""",
    "chance": 'gt.step_through(gt.games.TextbookTree("MAX[CHANCE[1, 2, 4], 0]"), predict=True)',
    "table": """gt.step_through(gt.games.TextbookTree("[[N[3, 5], 4], [6, N[3, 5]]]"),
        gt.memoized_minimax)""",
}


@pytest.fixture(scope="module", params=["live", "saved"])
def open_stepper(request, browser, tmp_path_factory):
    """Gives the widget on its page, ready for keys, and the same stepper in this process."""
    folder = tmp_path_factory.mktemp("pages")

    def saved(name):
        stepper = eval(CALLS[name])
        stepper.save(folder / f"{name}.html")
        page.goto((folder / f"{name}.html").as_uri())
        return page.locator(".gt-widget"), stepper

    def live(name):
        cell = page.locator(".jp-Cell").nth(1 + list(CALLS).index(name))
        cell.scroll_into_view_if_needed()
        cell.get_by_role("button", name="Back").click()
        return cell.locator(".gt-widget"), eval(CALLS[name])

    if request.param == "live":
        page = request.getfixturevalue("lab").run(
            f"import gametree as gt; {TITLE = }", *CALLS.values()
        )
        expect(page.locator(".gt-stepper")).to_have_count(len(CALLS))
        yield live
    else:
        page = browser.new_context(viewport=SCREEN, offline=True).new_page()
        yield saved


def test_a_clicker_steps_and_nothing_else_moves(open_stepper):
    widget, stepper = open_stepper("keys")
    page, sentence = widget.page, widget.get_by_role("status")
    expect(widget.locator(".gt-title")).to_have_text(TITLE)
    expect(widget.locator(".gt-keys")).to_contain_text("step over")
    widget.get_by_role("button", name="Forward").click()
    stepper.forward()
    place = widget.bounding_box()
    moves = {"ArrowRight": stepper.forward, "PageDown": stepper.forward, " ": stepper.forward}
    moves |= {"ArrowLeft": stepper.back, "PageUp": stepper.back, "S": stepper.step_over}
    for key in ["ArrowRight", "PageDown", " ", "PageDown", "PageUp", "S", "ArrowLeft"]:
        page.keyboard.press(key)  # with no wait between them
        moves[key]()
    page.keyboard.type("ddx")  # which would delete a cell
    expect(sentence).to_have_text(stepper.sentence)
    assert widget.bounding_box() == place

    widget.get_by_role("slider", name="Step").press("PageDown")
    expect(widget.locator(".gt-counter")).to_have_text(f"{stepper.step + 1} / {stepper.last_step}")
    widget.get_by_label("Speed").select_option("Fast")
    page.keyboard.type("nP")
    expect(sentence).to_have_text("Done: the value is 3. MAX gets it with </script>.")
    expect(widget.get_by_role("button", name="Play")).to_be_visible()
    assert widget.locator("b").count() == 0

    page.keyboard.press("f")
    expect(page.locator(".gt-stepper:fullscreen")).to_have_count(1)
    page.keyboard.press("F")
    expect(page.locator(".gt-stepper:fullscreen")).to_have_count(0)


def test_a_whole_asking_run_works_from_the_keyboard(open_stepper):
    widget, _ = open_stepper("asking")
    keyboard, sentence = widget.page.keyboard, widget.get_by_role("status")
    widget.get_by_label("Speed").select_option("Fast")
    # The second node is ≥ 6, and the fifth is ≤ −1.
    answers = {"5": "✓", "<=6": "✗", ">5": "✗", "−1,0": "✓", "≤ -1": "✓", "4": "✗"}
    for answer, verdict in answers.items():
        keyboard.press("p")
        expect(widget.get_by_label("Value", exact=True)).to_be_focused()
        expect(sentence).to_contain_text("Which value is backed up?")
        keyboard.type(f"{answer}\n")
        expect(sentence).to_contain_text(verdict)
    expect(sentence).to_contain_text("Done: the value is 5.")


def test_an_average_may_be_a_fraction_or_rounded(open_stepper):
    widget, _ = open_stepper("chance")
    keyboard, sentence = widget.page.keyboard, widget.get_by_role("status")
    for answer, said in {"7/3": "✓", "2.33": "✓", "2.3": "✗", "two": "Type a value"}.items():
        keyboard.press("Home")
        keyboard.press("s")
        expect(sentence).to_contain_text("Which value is backed up?")
        keyboard.type(f"{answer}\n")
        expect(sentence).to_contain_text(said)


def test_the_keys_still_step_after_a_menu_or_a_space(open_stepper):
    widget, stepper = open_stepper("chance")
    keyboard, counter = widget.page.keyboard, widget.locator(".gt-counter")

    def press(keys, step):
        for key in keys.split():
            keyboard.press(key)
        expect(counter).to_have_text(f"{step} / {stepper.last_step}")

    press("Home", 0)
    widget.get_by_label("Speed").click()
    press("ArrowDown Enter ArrowDown Space ArrowDown ArrowUp", 2)
    widget.get_by_label("Pace").click()
    press("Enter ArrowDown", 3)  # the menu closes with no change
    expect(widget.get_by_label("Speed")).to_have_value("Fast")
    stepper.step = 3
    stepper.step_over()
    press("s", asked := stepper.step)
    expect(guess := widget.get_by_label("Value", exact=True)).to_be_focused()
    press("Space ArrowLeft", asked - 1)
    press("ArrowRight", asked)
    press("7 ArrowLeft Escape", asked)
    expect(guess).to_have_value("")
    press("x Enter", asked)
    expect(widget.get_by_role("status")).to_contain_text("Type a value")
    press("2 Enter", asked + 1)
    expect(widget.get_by_role("status")).to_contain_text("1/3 × 1 + 1/3 × 2 + 1/3 × 4 = 7/3")


def test_a_click_goes_to_a_node_or_to_where_an_entry_was_made(open_stepper):
    widget, _ = open_stepper("table")
    sentence = widget.get_by_role("status")
    widget.get_by_role("button", name="Go to 2nd branch → N", exact=True).click()
    expect(sentence).to_have_text("MIN tries N.")
    widget.page.keyboard.press("s")
    expect(sentence).to_contain_text("from the table")
    widget.get_by_role("button", name="Go to where #2 is solved").last.click()
    expect(sentence).to_have_text("Store 5 in the table, as node #2.")


def test_the_saved_page_fills_a_screen_and_asks_for_nothing(browser, tmp_path):
    eval(CALLS["keys"]).save(tmp_path / "steps.html")
    page = browser.new_context(viewport=SCREEN, offline=True).new_page()
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "steps.html").as_uri())
    page.keyboard.press("End")
    expect(page.get_by_role("status")).to_contain_text("Done")
    assert (page.title(), requests) == (TITLE, [page.url])
    boxes = page.eval_on_selector_all(
        ".gt-board, .gt-bar > *",
        "all => all.map(e => e.getBoundingClientRect()).map(r => [r.x, r.y, r.right, r.bottom])",
    )
    assert_apart_and_inside(boxes, **SCREEN)
    assert page.locator(".gt-scene").bounding_box()["height"] > 0.75 * SCREEN["height"]
    assert serious_findings(page, "html") == []


def test_the_saved_page_works_in_firefox(needs, tmp_path):
    needs(find_firefox(), "Firefox")
    eval(CALLS["asking"]).save(tmp_path / "steps.html")
    with firefox(tmp_path) as page:
        page.open(tmp_path / "steps.html")
        page.wait_for(".gt-sentence", "The start")
        page.click("[aria-label='Go to 1st branch → 2nd branch']")
        page.wait_for(".gt-sentence", "MIN tries 2nd branch.")
        for answer, verdict in {"<=6": "✗", "≥ 6": "✓"}.items():
            page.type("S" if verdict == "✗" else page.PAGE_UP)
            page.wait_for(".gt-sentence", "Which value is backed up?")
            page.type(answer + page.ENTER)
            page.wait_for(".gt-sentence", verdict)
        scene, screen = page.box(".gt-scene"), page.box("main")
        assert 0.7 * screen["height"] < scene["height"] <= screen["bottom"] - scene["top"]


def test_the_node_pace_has_a_step_for_each_arrival_and_each_value():
    stepper = gt.step_through(gt.games.ConnectN.parse("-X-/OX-/XOO"), pace="node")
    told = []
    while stepper.step < stepper.last_step:
        stepper.forward()
        told.append(stepper.sentence)
    inner = sum(bool(node.children) for node in stepper.tree)
    assert sum(" tries " in line for line in told) == len(stepper.tree) - 1
    assert len(told) == len(stepper.tree) - 1 + inner
    stepper.back()
    assert stepper.sentence == told[-2]
    with pytest.raises(ValueError, match="pace must be 'line' or 'node'"):
        stepper.pace = "fast"
