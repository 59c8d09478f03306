"""The site's size, and the processor time of each exercise's check in Chromium.

It needs the extras [site] and [test], and a Pyodide from tests/local_pyodide.py.
"""

import argparse
import gzip
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from measure import report

from gametree.course.site.builder import build_site

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import corpus
import corpus_chance
import corpus_limited
import lab
import lite

TARGET_SECONDS = 5
RIGHT = [*corpus.RIGHT, *corpus_chance.RIGHT, *corpus_limited.RIGHT]
WRONG = corpus.LOOP.but("min(", "max(", style="wrong")


def thread_times() -> Counter[int]:
    """The processor time of each of the browser's threads. The busiest one runs Python."""
    times = Counter[int]()
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            times.update({t.id: t.user_time + t.system_time for t in process.threads()})
    return times


def time_check(student: lite.Student, answer: corpus.Solution) -> None:
    student.run_number(0, "%reset -f")
    student.run_number(0, corpus.PRELUDE + answer.source)
    before, began = thread_times(), time.perf_counter()
    outputs = student.run_number(0, f"gt.check({answer.exercise})")
    waited, used = time.perf_counter() - began, max((thread_times() - before).values())
    assert (" passes." in str(outputs)) == (answer is not WRONG), answer
    figure = f"{used:.1f} s ({waited:.1f} s by the clock)"
    report(str(answer), figure, f"{TARGET_SECONDS} s", used <= TARGET_SECONDS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="every style, not one for each exercise")
    answers = [answer for answer in RIGHT if "numpy" not in answer.source]
    if not parser.parse_args().all:
        exercises = dict.fromkeys(answer.exercise for answer in answers)
        answers = [next(a for a in answers if a.exercise == exercise) for exercise in exercises]
    with TemporaryDirectory() as root, lab.chromium() as browser:
        out = Path(root, "site")
        build_site([], out, solutions=False, local_pyodide=lite.PYODIDE)
        files = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
        own = [data for path, data in files.items() if not path.is_relative_to(out / "static")]
        report("site", f"{sum(map(len, own)) / 1e6:.0f} MB")
        report("site, compressed", f"{sum(len(gzip.compress(d)) for d in own) / 1e6:.0f} MB")
        report("site with Pyodide", f"{sum(map(len, files.values())) / 1e6:.0f} MB")
        with lite.visit(browser, root, "site") as student:
            student.wait_for("00-start-here.ipynb")
            lab.command(student.page, "notebook:change-cell-to-code")
            for answer in [*answers, WRONG]:  # the first check also imports the checker
                time_check(student, answer)


if __name__ == "__main__":
    main()
