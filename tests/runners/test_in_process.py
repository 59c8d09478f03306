"""The in-process runner, which must behave like the process runner."""

import gc
import json
import linecache
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import ModuleType

import cloudpickle
import corpus
import pytest
from lite import PYODIDE

import gametree as gt
from gametree import runners
from gametree.checking import judge
from gametree.games import ConnectN, TicTacToe
from gametree.runners import Stopped, limits, new_runner, run
from gametree.runners.in_process import InProcessRunner


@pytest.fixture(autouse=True)
def in_process(monkeypatch):
    monkeypatch.setenv("GAMETREE_RUNNER", "in-process")


def notebook(source):
    names, file = {"__name__": "__main__"}, f"<cell {hash(source)}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    exec(compile(source, file, "exec"), names)
    return names


def function(body):
    source = "import gametree as gt, itertools, os, sys, time\ndef f():\n " + body.replace(
        "\n", "\n "
    )
    return notebook(source)["f"]


ENDLESS = [
    "while True: pass",
    "while True:\n try:\n  while True: pass\n except: pass",
    "while True:\n try:\n  while True:\n   try: [1 for _ in range(9)]\n   except: pass\n except: 0",
    "while True:\n try: print(1)\n finally: continue",
    "try:\n while True: pass\nfinally: return 1",
    "while True:\n try: f()\n except: pass",
    "try: f()\nexcept: f()\nf()",
    "def g(n): return n and g(n - 1) + g(n - 1)\ng(99)",
    "sum(1 for _ in itertools.count())",
    "while True:\n try: time.sleep(60)\n except: pass",
    "while True: time.sleep(0.01)",
    "sys.settrace(None)\nwhile True: pass",
    "while True:\n try: gt.minimax(gt.Board(gt.games.ConnectN()), 'X')\n except: 0",
]
ENDINGS = [(body, "time") for body in ENDLESS] + [
    ("kept = []\nwhile True:\n try: kept.append(b'x' * 10**6)\n except: pass", "memory"),
    ("while True:\n try: input('move? ')\n except: pass", "input"),
    ("exit()", "exit"),
    ("sys.exit(3)", "exit"),
    ("os._exit(0)", "died"),
    ("f()", "error"),
    ("g = __import__('functools').cache(lambda n: g(n + 1))\ng(0)", "error"),
    ("sys.setrecursionlimit(10**7)\nmax(f() for _ in 'a')", "error"),
]


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize(("body", "reason"), ENDINGS)
def test_every_ending_has_a_reason_and_the_next_call_works(body, reason):
    with new_runner(megabytes=150) as worker:
        with pytest.raises(Stopped) as caught:
            worker.call(function(body), seconds=0.02 if reason == "time" else 10)
        assert caught.value.reason == reason
        assert all(frame.filename.startswith("<cell") for frame in caught.value.frames)
        assert "def f():" not in [frame.source for frame in caught.value.frames]
        assert bool(caught.value.frames) == (reason != "died")
        assert worker.call(abs, -3, seconds=5) == 3


NODE_PROGRAM = """
const [folder, packages, program] = JSON.parse(require("fs").readFileSync(0, "utf8"));
import(require("url").pathToFileURL(`${folder}/pyodide.mjs`)).then(async ({ loadPyodide }) => {
    const pyodide = await loadPyodide();
    for (const [name, root] of Object.entries(packages)) {
        pyodide.mountNodeFS(`/site-packages/${name}`, root);
    }
    pyodide.runPython(program);
});
"""
PYODIDE_PROGRAM = """
import json, sys
sys.path.append("/site-packages")
import js, pyodide_js
from gametree.runners import Stopped, run

def ending(body, seconds):
    names = {"__name__": "__main__"}
    exec("import gametree as gt, itertools, os, sys, time\\ndef f():\\n " + body, names)
    try:
        return run(names["f"], seconds=seconds, megabytes=150)
    except Stopped as stopped:
        return stopped.reason
    except KeyboardInterrupt:
        return "interrupt"

pyodide_js.setInterruptBuffer(buffer := js.Int32Array.new(1))
js.buffer = buffer
found = [ending(b.replace("\\n", "\\n "), 0.02 if r == "time" else 600) for b, r in ENDINGS]
print(json.dumps(found))
"""
NESTED = "import gametree.runners as r\nr.run(abs, -1, seconds=5)\nwhile True: pass"
PYODIDE_ENDINGS = [
    ("return sys.monitoring.get_events(4)", 0),  # a task that is within its limits is not polled
    (NESTED, "time"),
    ("sorted('a', key=lambda _: f())", "error"),
    ("class C:\n def __call__(self): self()\nC()()", "error"),
    ("class C:\n def __repr__(self): return repr([self])\nrepr(C())", "error"),
    ("g = __import__('functools').cache(lambda n: n and g(n - 1))\nreturn g(90)", 0),
    ("__import__('js').buffer[0] = 2\nwhile True:\n try: pass\n except: pass", "interrupt"),
]


def test_every_ending_has_the_same_reason_in_pyodide(needs):
    """There, polling waits for an alarm."""
    needs(shutil.which("node") and PYODIDE.is_dir(), "Pyodide with node")
    endings = ENDINGS + PYODIDE_ENDINGS
    packages = {m.__name__: str(Path(m.__file__).parent) for m in (gt, cloudpickle)}
    given = json.dumps([str(PYODIDE), packages, f"ENDINGS = {endings!r}{PYODIDE_PROGRAM}"])
    done = subprocess.run(
        ["node", "-e", NODE_PROGRAM], input=given, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr[-2000:]
    assert list(zip(dict(endings), json.loads(done.stdout), strict=True)) == endings


def test_a_stop_is_reported_as_things_stood_then():
    def task():
        done = ["before"]
        runners.on_stop(lambda: done)
        runners.send("begun")
        print("before")
        try:
            time.sleep(9)
        finally:
            done.append("after")
            print("after")

    messages = []
    with pytest.raises(Stopped, match="more than 5 seconds") as caught:
        run(task, seconds=5, on_message=messages.append)
    assert (caught.value.last_words, caught.value.printed) == (["before"], "before\n")
    assert [frame.source for frame in caught.value.frames] == ["time.sleep(9)"]
    assert messages == ["begun"]


def test_a_heartbeat_renews_the_time_and_finish_escapes():
    def task():
        runners.heartbeat(60)
        time.sleep(0.1)
        while True:
            try:  # noqa: SIM105
                runners.finish("out")
            except:  # noqa: E722
                pass

    assert run(task, seconds=0.09) == "out"


def test_an_interrupt_gets_through_a_bare_except():
    body = f"while True:\n try: __import__('signal').raise_signal({signal.SIGINT:d})\n except: pass"
    with pytest.raises(KeyboardInterrupt):
        run(function(body), seconds=30)


MEDDLER = """
import functools, os, random, sys, time
calls, table = 0, {}
class Memo:
    seen = []
    def note(self):
        table[len(table)] = Memo.seen.append(1)
@functools.cache
def double(n): return 2 * n
def meddle():
    global calls
    import my_module
    calls += double(1)
    Memo().note()
    my_module.names.append(random.random())
    time.sleep, sys.stdout = None, None
    sys.setrecursionlimit(99)
    sys.path.append("nowhere")
    os.chdir("..")
    return calls, len(table), len(Memo.seen), len(my_module.names)
"""


def test_the_callers_state_is_left_as_it_was(tmp_path, monkeypatch):
    (tmp_path / "my_module.py").write_text("names = []")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(sys.modules, "my_module", mine := ModuleType("my_module"))
    vars(mine).update(__file__=str(tmp_path / "my_module.py"), names=["mine"])
    names = notebook(MEDDLER)

    def state():
        return (
            *(names["calls"], dict(names["table"]), names["Memo"].seen[:], mine.names[:]),
            *(names["double"].cache_info(), random.getstate(), os.path.realpath("."), input),
            *(time.sleep, sys.stdout, sys.path[:], sys.meta_path[:], sys.getrecursionlimit()),
            *(sys.gettrace(), sys.settrace, gc.isenabled(), sys.modules["my_module"]),
        )

    before = state()
    with new_runner() as worker:
        assert worker.call(names["meddle"], seconds=5) == (2, 1, 1, 1)
        assert worker.call(names["meddle"], seconds=5) == (2, 1, 1, 2)  # its module is its own
    assert not judge(corpus.WRONG[0].function(), corpus.WRONG[0].exercise).passed
    assert state() == before


SAMPLE = ("uses-reference", "missing-base-case", "player-not-swapped")


@pytest.mark.parametrize(
    "solution",
    [
        next(s for s in corpus.RIGHT if s.exercise == "outcome"),
        *(next(s for s in corpus.WRONG if s.mistake == mistake) for mistake in SAMPLE),
    ],
    ids=str,
)
def test_a_sample_of_the_corpus_gets_its_verdicts(solution):
    """For the whole corpus: GAMETREE_RUNNER=in-process pytest tests/checking tests/tracing."""
    verdict = judge(solution.function(), solution.exercise)
    assert (verdict.passed, verdict.mistake) == (solution in corpus.RIGHT, solution.mistake)


def on_both(monkeypatch, work):
    """Return the results of `work()` with the in-process runner and with the process runner."""
    here = work()
    monkeypatch.setenv("GAMETREE_RUNNER", "process")
    return here, work()


LINE_COUNTER = """
import sys
def total(n):
    result = 0
    for step in range(n):
        result += step
    return result + total(n - 1) if n else 0
def count_lines():
    lines = []
    def tracer(frame, event, _):
        if event == "line":
            lines.append(frame.f_lineno)
        return tracer
    sys.settrace(tracer)
    total(5)
    sys.settrace(None)
    return lines
"""


def test_a_tasks_own_trace_function_sees_the_same_lines(monkeypatch):
    count_lines = notebook(LINE_COUNTER)["count_lines"]
    here, there = on_both(monkeypatch, lambda: run(count_lines, seconds=30))
    assert here == there
    assert len(here) == 48


@pytest.mark.parametrize(
    "line", [corpus.START, "while True:\n        try: pass\n        except: 0"]
)
def test_stepping_is_the_same_and_leaves_the_board_unhooked(monkeypatch, line):
    monkeypatch.setattr(limits, "IDLE_SECONDS", 60)
    search, code = corpus.LOOP.but(corpus.START, line).function(), gt.Board.try_move.__code__

    def step():
        stepper = gt.step_through(ConnectN.parse("-X-/OX-/XOO"), search)
        stepper.step = stepper.last_step
        return stepper.last_step, stepper.sentence, str(stepper.tree), stepper.tree.problem

    here, there = on_both(monkeypatch, step)
    assert here == there
    assert (here[3] is None) == (line == corpus.START)
    assert gt.Board.try_move.__code__ is code


def test_the_arena_plays_the_same_games(monkeypatch):
    entrants = {
        "first": lambda board, player: board.legal_moves()[0],
        "chancy": lambda board, player: random.choice(board.legal_moves()),
    }
    here, there = on_both(monkeypatch, lambda: str(gt.arena(entrants, TicTacToe(), openings=2)))
    assert here == there


def test_the_choice_of_runner(monkeypatch, tmp_path):
    assert type(new_runner(plain=True)) is InProcessRunner
    assert type(new_runner(cwd=tmp_path)) is runners.ProcessRunner
    monkeypatch.setenv("GAMETREE_RUNNER", "thread")
    with pytest.raises(ValueError, match="process or in-process"):
        new_runner()


@pytest.mark.parametrize(
    "lack",
    [
        "sys.modules['psutil'] = None",
        "subprocess.Popen = threading.Thread.start = refuse",
    ],
)
def test_checks_pictures_and_widgets_need_no_process_and_no_matplotlib(monkeypatch, lack):
    monkeypatch.delenv("GAMETREE_RUNNER")
    program = f"""
import asyncio, subprocess, sys, threading, ipywidgets  # on Windows, asyncio subclasses Popen
def refuse(*_, **__): raise OSError("not here")
sys.modules["matplotlib"] = sys.modules["PIL"] = sys.modules["numpy"] = None
{lack}
import gametree as gt
from gametree.runners.monitoring import megabytes_held
position = gt.games.ConnectN.parse("-X-/OX-/XOO")
def first(board, player): return board.legal_moves()[0]
try:
    gt.check(first, "optimal_play")
except gt.CheckFailed as failed:
    assert "<img" in failed.verdict._repr_html_()
gt.arena({{"a": first, "b": first}}, position, openings=1)._repr_mimebundle_()
for widget in (gt.step_through(position), gt.explore(position), gt.play(position), gt.practice()):
    widget._ipython_display_()
assert "text/html" in gt.build_tree(position)._repr_mimebundle_()[0]
assert megabytes_held() > 0 or sys.platform != "linux"
try:
    gt.build_tree(position).draw()
except ImportError as error:
    print(error, type(gt.runners.new_runner()).__name__)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.endswith("InProcessRunner\n"), done.stderr
    assert "need matplotlib" in done.stdout
