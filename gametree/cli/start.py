"""`gametree start`: copy the lessons out and open them."""

import argparse
import sys
from pathlib import Path
from typing import Any

from gametree.cli.options import add_overwrite
from gametree.wording import count

SUMMARY = "copy the lessons to a folder and open them in JupyterLab"
OWN_FLAGS = ("--solutions", "--solution", "--no-launch", "--overwrite", "-h", "--help")
# JupyterLab's options that take no value, so that a word after one of them is our DIR.
LAB_FLAGS = ("--no-browser", "--allow-root", "--debug", "--autoreload", "-y")


def add_parser(commands: Any) -> None:
    # Unknown options go to JupyterLab, so this parser only collects the words for `parse`.
    parser = commands.add_parser("start", help=SUMMARY, prefix_chars="\0", add_help=False)
    parser.add_argument("words", nargs="*")
    parser.set_defaults(run=run)


def parse(words: list[str]) -> tuple[argparse.Namespace, list[str]]:
    """Return the options of `gametree start`, and the words to pass on to JupyterLab."""
    parser = argparse.ArgumentParser(
        prog="gametree start",
        description=f"{SUMMARY[0].upper()}{SUMMARY[1:]}. A changed file is kept.",
        epilog="Any other option goes to JupyterLab, as in --port 8890 or --no-browser.",
    )
    parser.add_argument(
        "folder", nargs="?", default="gametree-lessons", metavar="DIR", help="default: %(default)s"
    )
    parser.add_argument("--solutions", action="store_true", help="keep the exercises' solutions")
    parser.add_argument("--no-launch", action="store_true", help="only copy the lessons")
    add_overwrite(parser)
    # parse_known_args would take the 8890 of `--port 8890` for DIR, so the words are sorted here.
    ours: list[str] = []
    theirs: list[str] = []
    expects_value = False
    for word in words:
        if word.startswith("-"):
            own = word in OWN_FLAGS
            expects_value = not own and "=" not in word and word not in LAB_FLAGS
        else:
            own, expects_value = not expects_value, False
        if own:
            ours.append(word)
        else:
            theirs.append(word)
    options = parser.parse_args(ours)
    if options.no_launch and theirs:
        parser.error(f"unrecognized arguments: {' '.join(theirs)}")
    return options, theirs


def run(arguments: argparse.Namespace) -> int:
    from gametree.course.handouts.lessons import copy_lessons, launch, lessons_folder

    options, lab_options = parse(arguments.words)
    folder = Path(options.folder).expanduser()
    written, kept = copy_lessons(
        lessons_folder(), folder, solutions=options.solutions, overwrite=options.overwrite
    )
    if written:
        kind = "with" if options.solutions else "without"
        print(f"Copied {count(len(written), 'notebook')}, {kind} solutions, to {folder.resolve()}")
    else:
        print(f"The lessons are in {folder.resolve()}")
    for name in kept:
        print(f"Kept your {name}, which differs from the original.")
    if kept:
        print("For a fresh copy, rename that file, name another folder, or add --overwrite.")
    if options.no_launch:
        return 0
    _warn_of_old_widgets()
    print("Opening JupyterLab. To stop it, press Ctrl-C twice here.", flush=True)
    return launch(folder, lab_options)


def _warn_of_old_widgets() -> None:
    """Warn about ipywidgets 7. Colab needs it, but JupyterLab 4 may not display its widgets."""
    from importlib.metadata import version

    if (installed := version("ipywidgets")).startswith("7."):
        print(
            f"Warning: ipywidgets {installed} is old. If the lessons show an error in place of "
            f"buttons, run: {sys.executable} -m pip install --upgrade ipywidgets",
            file=sys.stderr,
        )
