"""Write quiz papers and their keys, as PDF (which needs no TeX) and as TeX with TikZ."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from tqdm import tqdm

from gametree.course.output import Output
from gametree.course.quiz import pictures
from gametree.course.quiz.pictures import WIDTH
from gametree.course.quiz.tree_questions import Question
from gametree.documents import csv_bytes
from gametree.draw import tikz
from gametree.draw.fonts import require_printable
from gametree.draw.pdf import pdf_of
from gametree.draw.scene import (
    Line,
    Scene,
    Text,
    join_into_lines,
    moved,
    shorten,
    text_width,
)
from gametree.wording import number

T = TypeVar("T")

PAGES = {"a4": (794, 1123), "letter": (816, 1056)}  # in pixels, at 96 to the inch
MARGIN = 56
SIZE, LEADING = 13.5, 20
_TEXT_WIDTH = WIDTH * tikz.POINTS + 4
_USABLE_HEIGHT = min(height for _, height in PAGES.values()) - 2 * MARGIN - 40
_PREAMBLE = (
    r"\documentclass{article}",
    rf"\usepackage[PAGEpaper, textwidth={_TEXT_WIDTH}bp, vmargin=15mm]{{geometry}}",
    r"\usepackage{tikz}",
    r"\pagestyle{empty}\setlength{\parindent}{0pt}",
    r"\begin{document}",
)
IN_PARTS = "The tree is drawn in parts. A node that appears again is the same node."


class Block(NamedTuple):
    """The text and pictures of one question, ready to be printed on a paper or a key."""

    prompt: str
    pictures: list[Scene]
    blanks: tuple[str, ...] = ()
    answer: str = ""
    working: tuple[str, ...] = ()


class Paper(NamedTuple):
    """One student's paper, or its key. With `ask_name`, it has a line for the student's name."""

    title: str
    owner: str  # the line under the title
    blocks: list[Block]
    ask_name: bool = False
    total: str = ""  # how many marks the paper has


def write_quiz(
    folder: Path,
    variants: Sequence[str],
    questions_for: Callable[[str], list[Question]],
    *,
    seed: int | None,
    marks: Sequence[float] = (),
    named: bool = False,
    title: str = "Game trees",
    page: str = "a4",
    overwrite: bool = False,
) -> None:
    """Write quiz.pdf, key.pdf, quiz.tex, key.tex and answers.csv into `folder`.

    Each of `variants` gets a paper. If `named` is true, they are the students' names. `marks` is
    empty, or has a number for each question. `seed` is printed on the key, unless it is None.
    """
    for text in (title, *variants):
        require_printable(text)
    output = Output(folder, "quiz", overwrite)
    dealt = {variant: questions_for(variant) for variant in _progress(variants, "Setting")}
    rows = [
        (variant, place + 1, q.kind, q.text, q.answer, *map(number, marks[place : place + 1]))
        for variant, questions in dealt.items()
        for place, q in enumerate(questions)
    ]
    letters = {letter for questions in dealt.values() for q in questions for letter in q.text}
    require_printable("".join(sorted(letters)), "A name in a tree")
    head = ("variant", "question", "kind", "position", "answer", *(["marks"] if marks else []))
    answers = csv_bytes([head, *rows])
    if not overwrite:
        _require_same_key(folder, answers)

    def sheets(key: bool, tex: list[str]) -> Iterator[Scene]:
        """Yield the pages of all the papers or all the keys, and add their TeX to `tex`."""
        block_of = lru_cache(maxsize=256)(key_block if key else paper_block)  # questions recur
        for variant in _progress(dealt, f"Drawing the {'keys' if key else 'papers'}"):
            owner = variant if named else f"Variant {variant}"
            # Whoever has the seed can print the key, so the students' papers leave it out.
            if key and seed is not None:
                owner += f", seed {seed}"
            blocks = [*map(block_of, dealt[variant])]
            for place, mark in enumerate(marks):
                prompt = f"[{_marks(mark)}] {blocks[place].prompt}"
                blocks[place] = blocks[place]._replace(prompt=prompt)
            total = f"Total: {_marks(sum(marks))}" if marks else ""
            heading = f"{title}: key" if key else title
            paper = Paper(heading, owner, blocks, not (named or key), total)
            tex += _tex(paper)
            yield from pages(paper, page)

    files: dict[str, str | bytes] = {}
    for name, key in (("quiz", False), ("key", True)):
        tex = [line.replace("PAGE", page) for line in _PREAMBLE]
        files[f"{name}.pdf"] = pdf_of(sheets(key, tex))
        files[f"{name}.tex"] = "\n".join([*tex, r"\end{document}", ""])
    output.replace_all({**files, "answers.csv": answers})


def _marks(amount: float) -> str:
    return f"{number(amount)} {'mark' if amount == 1 else 'marks'}"


def _require_same_key(folder: Path, answers: bytes) -> None:
    """Raise FileExistsError if writing `answers` would change a paper that is in `folder`.

    That paper may have been printed already. Adding more papers is allowed.
    """
    earlier = folder / "answers.csv"
    if earlier.is_file():
        is_kept = set(earlier.read_bytes().splitlines()) <= set(answers.splitlines())
    else:
        is_kept = not any(folder.glob("key.*"))
    if not is_kept:
        raise FileExistsError(
            f"{folder} holds the key to other papers, which may be printed already. Give another "
            "--out, or add --overwrite to replace them. To add students to those papers, give "
            "the --seed that is printed on their key, and the same questions and marks."
        )


def _progress(things: Iterable[T], label: str) -> Iterable[T]:
    return tqdm(things, label, leave=False, unit="paper", delay=1, disable=None)


def paper_block(question: Question) -> Block:
    """Return a question as it appears on the student's paper."""
    scenes = pictures.for_paper(question)
    prompt = f"{question.prompt}\n{IN_PARTS}" if len(scenes) > 1 else question.prompt
    return Block(prompt, scenes, question.blanks)


def key_block(question: Question) -> Block:
    """Return a question as it appears in the key, with its answer and working."""
    scenes = pictures.for_key(question)
    kind = "UCB" if question.kind == "ucb" else question.kind.capitalize()
    heading = [f"{kind}.", *question.prompt.splitlines()[1:]]
    if len(scenes) > 1:
        heading.append(IN_PARTS)
    return Block(" ".join(heading), scenes, (), question.answer, question.working)


def _strips(place: int, block: Block) -> list[Scene]:
    """Lay out question number `place` as horizontal strips. A page may end between any two."""

    def paragraph(text: str, bold: bool = False) -> list[Scene]:
        lines = join_into_lines(text.split(), 0.96 * SIZE, WIDTH - 28) if text else []
        words = (Text(28, LEADING / 2, line, SIZE, "ink", "start", bold) for line in lines)
        return [Scene(WIDTH, LEADING, [line]) for line in words]

    head = Scene(WIDTH, 0, [Text(0, LEADING / 2, f"{place}.", SIZE, "ink", "start", True)])
    for strip in (strip for line in block.prompt.splitlines() for strip in paragraph(line)):
        _place(head, strip, 0, head.height)
        head.height += strip.height
    strips = [head, *(Scene(WIDTH, 0) for _ in block.pictures[1:])]
    for strip, picture in zip(strips, block.pictures, strict=True):
        _place(strip, picture, (WIDTH - picture.width) / 2, strip.height + 8)
        strip.height += picture.height + 14
    for blank in block.blanks:
        start = 40 + 0.92 * text_width(blank, SIZE) if blank else 28
        label = Text(28, 16, blank and f"{blank}:", SIZE, "ink", "start")
        strips.append(Scene(WIDTH, 32, [label, Line(((start, 24), (WIDTH, 24)), "faint")]))
    strips += paragraph(block.answer, bold=True)
    return strips + [strip for line in block.working for strip in paragraph(line)]


def _height(strips: list[Scene]) -> float:
    return sum(strip.height for strip in strips)


def _place(scene: Scene, part: Scene, x: float, y: float) -> None:
    """Add `part` to `scene`, with its top left corner at (x, y)."""
    scene.items += [moved(item, x, y, 1) for item in part.items]


def pages(paper: Paper, page: str) -> list[Scene]:
    """Lay out `paper` on pages of the size "a4" or "letter", and return a scene for each."""
    width, height = PAGES[page]
    left, top = (width - WIDTH) / 2, MARGIN + 56
    sheets: list[Scene] = []
    y = float(height)
    for place, block in enumerate(paper.blocks, 1):
        strips = _strips(place, block)
        # A question stays on one page, unless no page could hold it.
        for run in [strips] if _height(strips) <= _USABLE_HEIGHT else [[strip] for strip in strips]:
            if y + _height(run) > height - MARGIN + 16:
                sheets.append(Scene(width, height))
                y = top
            for strip in run:
                _place(sheets[-1], strip, left, y)
                y += strip.height
        y += 20
    title = shorten(paper.title, 19, WIDTH - 300 if paper.ask_name else WIDTH)
    right, owner = (
        left + WIDTH,
        shorten(paper.owner, SIZE, WIDTH - 120 - text_width(paper.total, SIZE)),
    )
    total = paper.total and f"{paper.total}.   "
    for place, sheet in enumerate(sheets, 1):
        sheet.items += [
            Text(left, MARGIN, title, 19, "ink", "start", True),
            Text(left, MARGIN + 26, owner, SIZE, "ink", "start"),
            Text(right, MARGIN + 26, f"{total}Page {place} of {len(sheets)}", 12, "muted", "end"),
            Line(((left, MARGIN + 42), (right, MARGIN + 42))),
        ]
        if paper.ask_name:
            sheet.items.append(Text(right - 240, MARGIN, "Name:", SIZE, "ink", "end"))
            sheet.items.append(Line(((right - 234, MARGIN + 8), (right, MARGIN + 8)), "faint"))
    return sheets


def _tex(paper: Paper) -> list[str]:
    """Return the lines of LaTeX for one paper.

    A question that fits on a page is one minipage, so it can be copied into another exam.
    """
    name = r"\hfill Name: \rule{6cm}{0.4pt}" if paper.ask_name else ""
    total = paper.total and rf"\hfill {paper.total}"
    lines = [
        rf"{{\Large\bfseries {tikz.escape(paper.title)}}}{name}\par\smallskip",
        rf"{tikz.escape(paper.owner)}{total}\par\smallskip\hrule\bigskip",
    ]
    for place, block in enumerate(paper.blocks, 1):
        is_short = _height(_strips(place, block)) <= _USABLE_HEIGHT
        head, *rest = (
            rf"\begin{{center}}{tikz.picture(scene)}\end{{center}}" for scene in block.pictures
        )
        rest += [
            rf"\bigskip {tikz.escape(blank and f'{blank}:')}\mbox{{}} \hrulefill\par"
            for blank in block.blanks
        ]
        if block.answer:
            rest.append(rf"\textbf{{{tikz.escape(block.answer)}}}\par")
        rest += [rf"{tikz.escape(line)}\par" for line in block.working]
        end = r"\end{minipage}\par"
        lines += [
            r"\begin{minipage}{\linewidth}",
            rf"\textbf{{{place}.}}",
            *(rf"{tikz.escape(line)}\par" for line in block.prompt.splitlines()),
            head,
            *([*rest, end] if is_short else [end, *rest]),
            r"\bigskip\bigskip",
        ]
    return [*lines, r"\clearpage"]
