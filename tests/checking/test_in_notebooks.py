import re
from pathlib import Path

import corpus
import nbformat
from lab import serious_findings
from lite import PANEL
from nbclient import NotebookClient
from playwright.sync_api import expect

from gametree.course.student_copy import student_source

NOTEBOOKS = sorted(Path(__file__).parents[2].glob("notebooks/*-exercises.ipynb"))


def test_an_untouched_student_copy_fails_only_at_its_checks_and_gently():
    cells = [cell for path in NOTEBOOKS for cell in nbformat.read(path, 4).cells]
    code = [nbformat.v4.new_code_cell(student_source(c)) for c in cells if c.cell_type == "code"]
    NotebookClient(nbformat.v4.new_notebook(cells=code), allow_errors=True).execute()
    checked = []
    for cell in code:
        errors = [output for output in cell.outputs if output.output_type == "error"]
        if cell.source.startswith("gt.check("):
            checked.append(name := re.match(r"gt.check\((\w+)", cell.source)[1])
            assert [error.traceback for error in errors] == [
                [f"CheckFailed: {name} is not written yet."]
            ]
            assert [output.output_type for output in cell.outputs] == ["display_data", "error"]
        elif "# points: 0" in cell.source:  # the test of a helper
            assert [error.ename for error in errors] == ["NotImplementedError"]
        else:
            assert not errors, cell.source
    assert len(set(checked)) == 16


def test_the_panel_in_jupyterlab(lab):
    wrong = corpus.LOOP.but("other(player)", "exit() if board.is_tie() else player")
    page = lab.run(corpus.PRELUDE + wrong.source, "gt.check(optimal_play)")
    error = page.locator('[data-mime-type="application/vnd.jupyter.stderr"]')
    expect(error).to_contain_text("CheckFailed: optimal_play is not right yet.")
    expect(error).not_to_contain_text("Traceback")
    panel = page.locator(".gt-verdict")
    expect(panel).to_have_count(1)
    expect(panel).to_contain_text("in optimal_play: value = optimal_play(board, exit() if")
    assert panel.locator("img").evaluate_all("all => all.map(i => i.naturalWidth > 0)") == [True]
    assert panel.evaluate("panel => panel.scrollWidth <= panel.clientWidth")
    assert serious_findings(page, ".gt-verdict") == []


WAITING = """
import os, time
import gametree as gt
from gametree.runners import limits
limits.BOARD_SECONDS = 600
heaps = gt.Exercise("heap", lambda board: 1, [gt.games.Nim([n]) for n in (1, 2, 3)])
def heap(board):
    time.sleep(0.3)  # so that the line is written again
    while len(board.legal_moves()) == 2 and not os.path.exists("go on"):
        time.sleep(0.05)
    return 1
"""


def test_progress_is_shown_and_is_gone_after_an_interrupt_or_a_pass(lab):
    call = "gt.check(heap, heaps)"
    page = lab.write(WAITING, f"{call}  # alone", f"print('mine')\n{call}")
    line = page.get_by_text("Checking heap: 1 of 3 boards done.")

    def outputs(cell):
        page.wait_for_function(f"{PANEL}.sessionContext.session.kernel.status === 'idle'")
        return page.evaluate(f"{PANEL}.content.model.toJSON().cells[{cell}].outputs")

    def run(cell):
        page.evaluate(f"({PANEL}).content.activeCellIndex = {cell}")
        page.evaluate("void window.jupyterapp.commands.execute('notebook:run-cell')")
        expect(line).to_be_visible()

    lab.command(page, "notebook:run-cell")
    run(1)
    lab.command(page, "notebook:interrupt-kernel")
    expect(line).to_have_count(0)
    assert [output.get("ename") for output in outputs(1)] == ["KeyboardInterrupt"]
    run(2)
    (lab.folder / "go on").touch()
    expect(page.locator(".gt-verdict")).to_contain_text("heap passes.")
    mine, emptied, _ = outputs(2)
    assert (mine["text"], emptied["data"]) == ("mine\n", {"text/plain": ""})
