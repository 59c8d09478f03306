"""No widget relies on a message that the browser did not ask for. See `lab.AS_COLAB`."""

from playwright.sync_api import expect

CONTROL = """import asyncio, ipywidgets
label = ipywidgets.Label("before")
asyncio.get_running_loop().call_later(0.5, setattr, label, "value", "after")
label"""


def test_the_computer_replies_and_the_stepper_plays(lab):
    page = lab.run(CONTROL)
    page.wait_for_function("dropped.pop()?.state.value === 'after'")
    expect(page.locator(".widget-label")).to_have_text("before")
    status = page.locator(".gt-widget").get_by_role("status")

    lab.rerun(page, "import gametree as gt\ngt.play(gt.games.Othello(), seconds=0.4)")
    page.get_by_role("button", name="Play d3").click()
    expect(status).to_contain_text("White played")
    lab.rerun(page, "gt.play(gt.games.Nim([1, 1, 1]), x='first', o='first')")
    expect(status).to_contain_text("from the start")
    stepper = "gt.step_through(gt.games.TextbookTree('[3]'), pace='node')"
    lab.rerun(page, f"stepper = {stepper}\nstepper.play()\nstepper")
    expect(status).to_contain_text("Done")
    assert page.evaluate("dropped") == []
    page.close()
