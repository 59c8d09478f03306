"""`gametree site`, a student's first two lessons there, and the safety of their work."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from contextlib import redirect_stderr
from pathlib import Path, PurePosixPath

import nbformat
import pytest
from conftest import require
from homework import grade, notebook, with_text, write_files
from nbclient import NotebookClient

from gametree.cli import main
from gametree.course.handouts.lessons import lessons_folder
from gametree.course.site import builder, versions, wheels
from gametree.course.site.pyodide import CORE, LOCK, local_files

pytest.importorskip("jupyterlite_pyodide_kernel", reason="it comes with the extra [site]")

SECOND = "02-optimal-play-exercises.ipynb"

# It looks ten times a second, so it would miss lines that came only at the end of the check.
WATCH_FOR_PROGRESS = """void setInterval(() => {
    const text = document.body.textContent;
    window.sawProgress ||= /optimal_play: [0-9,]+ of 6,754 boards done/.test(text);
}, 100)"""
STEPS = """
position = ConnectN.parse("-X-/OXX/XOO")
def hasty(board, player): return board.legal_moves()[0]
display(gt.step_through(position, optimal_play))
display(gt.arena({"hasty": hasty, "blind": lambda board: 0}, position, openings=1))
"""


def everything_in(folder):
    """Each file's bytes, and those of each file in a wheel."""
    for path in filter(Path.is_file, folder.rglob("*")):
        yield path.name, path.read_bytes()
        if path.suffix == ".whl":
            with zipfile.ZipFile(path) as wheel:
                yield from ((name, wheel.read(name)) for name in wheel.namelist())


@pytest.fixture
def quick(monkeypatch):
    """Without JupyterLite's own files and the libraries, which take seconds."""

    def jupyterlite(shown, *_):
        site, listings = {f"files/{name}": data for name, data in shown.items()}, {}
        paths = set(map(PurePosixPath, shown))
        for path in paths | {folder for file in paths for folder in file.parents[:-1]}:
            kind = {".ipynb": "notebook", "": "directory"}.get(path.suffix, "file")
            entry = {"name": path.name, "path": str(path), "type": kind, "writable": True}
            entry["last_modified"] = entry["created"] = "2026-01-01T00:00:00Z"
            listings.setdefault(str("api/contents" / path.parent / "all.json"), []).append(entry)
        site |= {name: json.dumps({"content": rows}).encode() for name, rows in listings.items()}
        return {"index.html": b"", **site}

    monkeypatch.setattr(builder, "_jupyterlite", jupyterlite)
    monkeypatch.setattr(wheels, "NEEDED", ())
    monkeypatch.setattr(wheels, "OPTIONAL", ())


def test_a_teachers_notebook_comes_with_its_files_and_without_its_secrets(quick, tmp_path):
    source = """import helper
boards = open("data/boards.txt").read()
def double(n):
    ### BEGIN SOLUTION
    return n * 2  # secret answer
    ### END SOLUTION
assert double(1) == 2
### BEGIN HIDDEN TESTS
assert double(2) == int(open("key.txt").read()[0])
### END HIDDEN TESTS"""
    home, out = tmp_path / "Élève 1", tmp_path / "site"
    (home / "data").mkdir(parents=True)
    nbformat.write(
        nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)]), home / "é.ipynb"
    )
    files = {"helper.py": "", "data/boards.txt": "X", "key.txt": "4 secret answer", "other.txt": ""}
    for name, text in files.items():
        (home / name).write_text(text)

    def build(*options):
        assert main(["site", str(home / "é.ipynb"), "--out", str(out), *options]) == 0
        names = {p.relative_to(out / "files").as_posix() for p in (out / "files").rglob("*.*")}
        return names, {name for name, data in everything_in(out) if b"secret answer" in data}

    shown = {"é.ipynb", "helper.py", "data/boards.txt"}
    assert build("--solutions") == (shown | {"key.txt"}, {"é.ipynb", "key.txt"})
    assert build() == (shown, set())


def test_the_wheel_installs_and_makes_the_same_wheel_again(tmp_path):
    name, content = next(iter(wheels.wheels({"00-start-here.ipynb": b"{}"}).items()))
    (tmp_path / name).write_bytes(content)
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index", "--no-compile"]
    subprocess.run([*pip, "--target", tmp_path / "installed", tmp_path / name], check=True)
    program = (
        "import sys; from gametree.course.site import wheels;"
        "assert 'installed' in wheels.__file__;"
        "sys.stdout.buffer.write(wheels._wheel('gametree', {})[1])"
    )
    again = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path / "installed")
    first, second = (set(zipfile.ZipFile(io.BytesIO(w)).namelist()) for w in (content, again))
    assert first ^ second == {"gametree/notebooks/00-start-here.ipynb"}
    assert "gametree/widgets/front/stepper.js" in second


def test_nothing_but_an_earlier_sites_own_files_is_replaced(quick, tmp_path, capsys):
    out = tmp_path / "site"

    def build(*options, **notebooks):
        write_files(tmp_path, {f"{name}.ipynb": notebook(text) for name, text in notebooks.items()})
        paths = [str(tmp_path / f"{name}.ipynb") for name in notebooks]
        return main(["site", *paths, "--out", str(out), *options])

    def held():
        return {p.name: p.read_text() for p in out.glob("files/*")}

    write_files(out, {"marks.csv": "mine"})
    assert build(old="1") == 2 and "marks.csv" in capsys.readouterr().err
    (out / "marks.csv").rename(out / "CNAME")
    assert build(old="1") == 0
    write_files(out, {"files/notes.ipynb": "mine"})
    assert build(new="2") == 0 and held().keys() == {"notes.ipynb", "new.ipynb"}
    assert build(new="2", notes="3") == 2 and "notes.ipynb" in capsys.readouterr().err
    write_files(out, {"files/new.ipynb": "edited"})
    assert build(other="3") == 2 and "would be lost" in capsys.readouterr().err
    assert held() == {"notes.ipynb": "mine", "new.ipynb": "edited"}
    assert build("--overwrite", other="3") == 0 and held().keys() == {"notes.ipynb", "other.ipynb"}


def test_a_site_publishes_only_what_is_released_and_lists_it(quick, tmp_path, capsys):
    code = "kind = 'grades'\ndef save(name): open(name, 'w').write('secret')\nname = 'key'"
    files = {"grades/grades.csv": "secret", "key.pdf": "secret", "slides.pdf": "", "a.txt": ""}
    cells = [code, "save(f'{name}.pdf')", "open('a.txt').close()"]
    write_files(tmp_path, {"hw.ipynb": notebook(*cells), **files})
    words = ["site", str(tmp_path / "hw.ipynb"), "--out", str(tmp_path / "site")]
    assert main([*words, "--include", "slides.pdf"]) == 0
    published = ["a.txt", "hw.ipynb", "slides.pdf"]
    assert sorted(path.name for path in (tmp_path / "site" / "files").iterdir()) == published
    assert sorted(re.findall(r"(?m)^  (.*)$", capsys.readouterr().out)) == published
    write_files(tmp_path, {"hw.ipynb": notebook("def f(): return 1", "assert f() == 1")})
    assert main(words) == 2 and "would get the mark" in capsys.readouterr().err


def test_a_local_pyodide_is_cut_down_or_refused_by_what_it_lacks(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"lacks pyodide\.mjs"):
        local_files(tmp_path, set())
    needs = {"micropip": [], "ipython": ["Pure_Eval"], "jedi": [], "pure-eval": []}
    needs |= {"matplotlib": ["numpy"], "numpy": [], "scipy": ["numpy"], "pandas": ["pytz"]}
    packages = {n: {"file_name": n, "imports": [n], "depends": d} for n, d in needs.items()}
    for name in {*CORE, *needs} - {"jedi", "pure-eval"}:
        (tmp_path / name).touch()
    (tmp_path / LOCK).write_text(json.dumps({"info": {"python": "3.14.2"}, "packages": packages}))
    with pytest.raises(FileNotFoundError, match="to start: jedi, pure-eval"):
        local_files(tmp_path, set())
    for name in ("jedi", "pure-eval"):
        (tmp_path / name).touch()
    files, modules = local_files(tmp_path, {"matplotlib", "pandas"})
    kept = needs.keys() - {"scipy", "pandas"}
    assert files.keys() - set(CORE) == modules == json.loads(files[LOCK])["packages"].keys() == kept


def shown(outputs):
    return json.dumps(outputs, ensure_ascii=False)


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    """The lessons as a real site, two folders below the root of its host."""
    import lite

    out = tmp_path_factory.mktemp("www") / "class" / "games"
    require((lite.PYODIDE / LOCK).exists(), "Pyodide (see tests/local_pyodide.py)")
    with redirect_stderr(io.StringIO()) as said:
        assert main(["site", "--out", str(out), "--pyodide", str(lite.PYODIDE)]) == 0
    assert "lacks matplotlib" in said.getvalue()
    return out


def test_a_student_does_lessons_1_and_2_and_hands_in(browser, site, tmp_path):
    import lite
    from playwright.sync_api import expect

    for entry in json.loads((site / "api/contents/all.json").read_bytes())["content"]:
        inside = nbformat.read(site / "files" / entry["path"], 4).metadata
        assert entry[versions.STAMP] == inside[versions.STAMP]
    notebooks = [data for name, data in everything_in(site) if name.endswith(".ipynb")]
    assert len(notebooks) > 2 * len(list(lessons_folder().glob("*.ipynb")))
    assert not [data for data in notebooks if b"BEGIN SOLUTION" in data]
    solved = nbformat.read(lessons_folder() / SECOND, 4).cells
    right = next(c.source for c in solved if "def optimal_play" in c.source and "BEGIN" in c.source)
    right = "\n".join(line for line in right.split("\n") if "###" not in line)

    with lite.visit(browser, site.parents[1], "class/games") as student:
        page = student.page
        student.wait_for("00-start-here.ipynb", kernel=False)
        assert "saved only in this browser" in shown(student.cells())
        student.end_kernel()
        page.get_by_role("link", name="1. Game trees").first.click()
        student.wait_for("01-game-trees.ipynb")
        for number, cell in enumerate(student.cells()):
            if cell["cell_type"] == "code" and "matplotlib" not in cell["source"]:
                assert '"output_type": "error"' not in shown(student.run_number(number))
        student.run("gt.step_through(position)")
        sentence = student.output.get_by_role("status").first
        before = sentence.inner_text()
        student.output.get_by_role("button", name="Forward").click()
        expect(sentence).not_to_have_text(before)
        expect(student.output.locator("button.gt-target").first).to_be_attached()

        student.open_in_same_kernel(SECOND)
        student.run("import gametree")

        def check(source):
            student.run("def optimal_play", source)
            return shown(student.run("gt.check(optimal_play)"))

        patient = (
            "\nlimits.DIAGNOSIS_SECONDS = limits.REPAIR_SECONDS = "  # a browser's clock is real
        )
        wrong = right.replace("min(best_value", "max(best_value")
        wrong = check(f"from gametree.runners import limits\n{wrong}{patient}60")
        assert "CheckFailed" in wrong
        expect(student.output).to_contain_text("max(best_value")
        loop = "while True:\n        try: pass\n        except: pass\n    best_value = -inf"
        assert "does not finish" in check(
            right.replace("best_value = -inf", loop) + patient + "0.1"
        )
        cached = "import functools\n@functools.cache\ndef again(n): return again(n + 1)\n"
        assert "CheckFailed" in check(cached + "def optimal_play(board, player): again(0)")
        page.evaluate(WATCH_FOR_PROGRESS)
        assert "CheckFailed" not in (passed := check(right))
        assert page.evaluate("window.sawProgress") and "Checking" not in passed
        student.run("gt.step_through(position, optimal_play)", STEPS)
        expect(student.output.locator(".gt-widget")).to_contain_text("best_value = max(")
        expect(student.output).to_contain_text("hasty")

        student.run("gt.step_through(position, optimal_play)", "gt.play(gt.games.Nim([2]))")
        student.output.get_by_role("button", name="Play A-1").click()
        expect(student.output.get_by_role("button", name="Go to that move")).to_be_visible()

        student.wait_until_saved()
        page.get_by_role("menuitem", name="File").click()
        with page.expect_download() as download:
            page.get_by_role("menuitem", name="Download").click()
        download.value.save_as(handed_in := tmp_path / "handed-in" / "ada.ipynb")
        assert student.outside == [] and student.notice.count() == 0

    # test_lessons.py grades the whole lesson, so two of its checks are enough here.
    write_files(tmp_path, {"hw.ipynb": with_text("gt.check(optimal_play)", "gt.check(outcome)")})
    row = grade(tmp_path, submissions="handed-in")["ada"]
    assert (float(row["optimal_play"]), float(row["outcome"])) == (1, 0)
    notebook = nbformat.read(handed_in, 4)
    nbformat.validate(notebook)
    notebook.cells = [c for c in notebook.cells if re.match("from math|def optimal_play", c.source)]
    notebook.cells.append(nbformat.v4.new_code_cell("gt.minimax, optimal_play"))
    NotebookClient(notebook, timeout=300).execute()  # on the kernel that the notebook now names


FIRST = "00-start-here.ipynb"  # the notebook that `site` opens


@pytest.fixture
def publish(site, quick, tmp_path):
    """Publish files in a copy of `site`. It lacks Pyodide, which is slow to start."""
    copy, builds = tmp_path / "www" / "games", []
    shutil.copytree(site, copy, ignore=shutil.ignore_patterns("pyodide", "wheels"))

    def publish(texts):
        builds.append(home := tmp_path / f"build-{len(builds)}")
        books = [name for name in texts if name.endswith(".ipynb")]
        write_files(home, texts | {name: notebook(texts[name]) for name in books})
        others = [Path(name) for name in texts if name not in books]
        options = {"solutions": True, "local_pyodide": None, "include": others}
        builder.build_site([home / name for name in books], home / "out", **options)
        for folder in ("files", "api"):
            for path in (home / "out" / folder).rglob("*"):
                os.utime(path, (time.time() + len(builds),) * 2)  # HTTP's dates are whole seconds
            shutil.copytree(home / "out" / folder, copy / folder, dirs_exist_ok=True)

    return publish


def test_corrections_arrive_and_no_work_is_lost(browser, publish, tmp_path):
    import lite
    from playwright.sync_api import expect

    names = [FIRST, "read.ipynb", "renamed.ipynb", "helper.py", "data/a.txt", "data/b.txt"]
    first, second, third = (
        dict.fromkeys(names, f"é = {n}") | {"old.ipynb": "é = 1"} for n in (1, 2, 3)
    )
    publish(first)
    # This one has no stamp, as on the sites of version 1.0.0, and it is never corrected.
    old = tmp_path / "www" / "games" / "files" / "old.ipynb"
    old.write_bytes(old.read_bytes().replace(versions.STAMP.encode(), b"other"))
    with lite.visit(browser, tmp_path / "www", "games") as student:
        page = student.page

        student.wait_for(FIRST, kernel=False)
        for name in (FIRST, "old.ipynb", "renamed.ipynb", "data/a.txt"):
            student.open(name, kernel=False)
            student.type("0")
            student.save()
        page.locator(".jp-DirListing-item", has_text="renamed.ipynb").click()
        page.keyboard.press("F2")
        page.keyboard.type("ada\n")
        student.open("helper.py", kernel=False)
        student.type("0")
        page.keyboard.press("Backspace")
        student.save()
        student.open("read.ipynb", kernel=False)
        student.type("")
        page.keyboard.press("Escape")
        page.keyboard.press("b")  # an empty cell, as after running the last one
        student.save()
        work = dict.fromkeys([FIRST, "old.ipynb", "ada.ipynb", "data/a.txt"], "é = 10")
        assert student.files() == first | work

        publish(second)
        student.go_to(FIRST)
        beside = ["00-start-here (new version).ipynb", "data/a (new version).txt"]
        assert student.files() == second | work | dict.fromkeys(beside, "é = 2")
        expect(student.notice).to_contain_text("You had not edited helper.py and read.ipynb")
        expect(student.notice.get_by_role("row", name="ada")).to_contain_text("renamed.ipynb")
        student.notice.get_by_role("button", name=beside[0]).click()
        student.wait_for(beside[0], kernel=False)
        student.type("0")
        student.save()
        student.notice.get_by_text("OK", exact=True).click()

        publish(third)
        student.go_to(FIRST)
        work[beside[0]], beside[0] = "é = 20", "00-start-here (new version 2).ipynb"
        expected = third | work | dict.fromkeys(beside, "é = 3")
        assert student.files() == expected
        student.notice.get_by_text("OK", exact=True).click()
        page.locator(".jp-DirListing-item", has_text="version 2").click()
        page.keyboard.press("F2")
        page.keyboard.type("00-start-here\n")
        expect(dialog := page.locator(".jp-Dialog")).to_contain_text("already exists")
        dialog.get_by_role("button", name="Cancel").click()
        assert student.files() == expected
        page.locator(".jp-DirListing-item", has_text="version 2").click()
        page.keyboard.press("Delete")
        page.locator(".jp-Dialog .jp-mod-accept").click()
        expect(page.locator(".jp-DirListing-item", has_text="version 2")).to_have_count(0)
        del expected[beside[0]]

        publish(third)
        other = student.new_tab()
        other.go_to(FIRST)
        assert other.files() == expected and other.notice.count() == 0
        save_in_two_tabs(student, other)  # here, because each visit to a site takes seconds


def save_in_two_tabs(student, other):
    """A save by hand during an autosave asks nothing, and a real conflict keeps both sides."""
    from playwright.sync_api import expect

    page, before = student.page, student.files()
    # Hold up the autosave just after it has written the file, as a busy device does.
    page.evaluate(
        """() => {
            const contents = window.jupyterapp.serviceManager.contents, save = contents.save;
            contents.save = async (...given) => {
                contents.save = save;
                const result = await contents.save(...given);
                await new Promise((resolve) => { window.goOn = resolve; });
                return result;
            };
        }"""
    )
    student.type("1")
    page.wait_for_function("'goOn' in window")
    page.keyboard.type("2")
    page.keyboard.press("Control+s")
    page.evaluate("setTimeout(goOn, 300)")
    student.wait_until_saved()
    assert student.files() == before | {FIRST: "é = 1012"}
    assert page.locator(".jp-Dialog, .gt-notice").count() == 0

    other.page.keyboard.press("Control+s")
    expect(other.notice).to_contain_text("This tab now shows those changes")
    expect(other.page.locator(".jp-CodeCell")).to_contain_text("é = 1012")
    student.type("3")
    student.save()
    other.type("4")
    other.save()
    expect(other.notice).to_contain_text("00-start-here (second copy).ipynb")
    for tab in (other, student):
        tab.page.keyboard.type("5")
        tab.save()
    both = {FIRST: "é = 101235", "00-start-here (second copy).ipynb": "é = 101245"}
    assert student.files() == before | both and student.notice.count() == 0

    student.type("6")  # and there is no time for an autosave
    page.locator(".jp-DirListing-item", has_text=FIRST).click(button="right")
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="Download", exact=True).click()
    assert "1012356" in download.value.path().read_text(encoding="utf-8")
