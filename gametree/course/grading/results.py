"""Marks and results, how they are saved, and the digests that show whether one is up to date."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from gametree.course.grading.layouts import Owner
from gametree.course.running.workspace import File, Setting

FORMAT = 1
BY_HAND = "by-hand"  # in place of a mistake, where the teacher gave the mark
UNMARKED = "it has not been marked yet"  # the summary of a written answer
PASSES_UNTOUCHED = "passes-untouched"  # in place of a mistake, in the teacher's own result
OTHER_HANDOUT = "This notebook began as another version of the handout"  # a note
COMMENT = "Your teacher writes: "  # begins a note


@dataclass
class Mark:
    """One student's outcome in one exercise. `points` is the most that can be earned."""

    name: str
    points: float
    earned: float | None  # None if it could not be graded
    mistake: str | None = None
    summary: str = ""
    html: str = ""  # the checker's report
    file: str = ""
    notes: list[str] = field(default_factory=list)

    @property
    def problem(self) -> str:
        """The text that `Result.problem` holds for this mark if it could not be graded."""
        return f"{self.name}: {self.summary}"


@dataclass
class Result:
    """All the marks of one student."""

    marks: list[Mark] = field(default_factory=list)
    problem: str = ""  # why there is no total
    notes: list[str] = field(default_factory=list)

    @property
    def total(self) -> float | None:
        """The sum of the marks, or None if anything could not be graded."""
        return None if self.problem else sum(mark.earned or 0 for mark in self.marks)

    @property
    def status(self) -> str:
        """The text of the status column in grades.csv."""
        return f"could not grade: {self.problem}" if self.problem else "graded"

    @property
    def only_waits(self) -> bool:
        """Whether unmarked written answers are the only reason that there is no total."""
        waiting = [m.problem for m in self.marks if m.earned is None and m.summary == UNMARKED]
        return bool(waiting) and self.problem == "; ".join(waiting)

    @property
    def needs_attention(self) -> bool:
        """Whether the total is missing for another reason than unmarked written answers."""
        return bool(self.problem) and not self.only_waits

    @property
    def other_problem(self) -> str:
        """The part of `problem` that is about the whole submission, and not about one mark."""
        ungraded = "; ".join(mark.problem for mark in self.marks if mark.earned is None)
        return self.problem.removeprefix(ungraded).strip("; ")

    def drop_reports(self) -> None:
        """Discard the marks' HTML reports, so that memory does not grow with the class."""
        for mark in self.marks:
            mark.html = ""

    def with_marks(self, marks: list[Mark]) -> "Result":
        """Return a copy with other marks, and with `problem` updated to match them."""
        problems = [*(mark.problem for mark in marks if mark.earned is None), self.other_problem]
        return Result(marks, "; ".join(filter(None, problems)), list(self.notes))

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "Result":
        """Rebuild a result from the dict that `dataclasses.asdict` made of it."""
        return cls([Mark(**mark) for mark in plain["marks"]], plain["problem"], plain["notes"])


class Row(NamedTuple):
    """A student's final result, with what the reports need to know about the student."""

    student: str
    owner: Owner
    page: str  # the name of the feedback file
    late: bool
    result: Result
    answers: list[str]  # to the written questions


@dataclass
class Record:
    """A result as it is saved in results/.

    Files from the first release have only `student`, `fingerprint` and `result`.
    """

    student: str
    fingerprint: str
    result: Result
    owner: Owner
    late: bool = False
    answers: list[str] = field(default_factory=list)
    work: str = ""  # a digest of what the student handed in
    tests: str = ""  # a digest of the assignment's code and files
    download: str = ""  # a digest of the path that the work came from
    upload: int = 0  # the number of the latest upload, or 0 if the course system gives none
    replaces: list[str] = field(default_factory=list)  # earlier values of `work`

    def is_current(self, fingerprint: str) -> bool:
        """Return whether this result can be reused for work with the given fingerprint."""
        # Work that could not be graded is tried again, in case the teacher has fixed the cause.
        return self.fingerprint == fingerprint and not self.result.problem

    def is_of(self, owner: Owner, student: str) -> bool:
        """Return whether this record belongs to `owner`, whose display name is `student`."""
        if not self.work:
            return self.student in (student, f"{owner.name} ({owner.number})")
        mine, theirs = ((o.system, o.identity or o.name) for o in (self.owner, owner))
        return mine == theirs


def dumps(record: Record) -> str:
    """Return the record as JSON text."""
    stored = {"format": FORMAT, **vars(record), **asdict(record.result)}
    stored["owner"] = record.owner._asdict()
    del stored["result"]
    return json.dumps(stored, indent=1)


def load(path: Path) -> Record | None:
    """Load a saved record. Return None if the file is missing, damaged or in another format."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        stored = json.loads(path.read_bytes())
        if stored["format"] == FORMAT:
            owner = Owner(**stored.get("owner", {"name": stored["student"]}))
            owner = owner._replace(people=tuple(map(tuple, owner.people)))
            more = {f.name: stored[f.name] for f in fields(Record)[4:] if f.name in stored}
            result = Result.from_plain(stored)
            return Record(stored["student"], stored["fingerprint"], result, owner, **more)
    return None


def digest(*terms: object) -> str:
    """Return a SHA-256 digest of the values' representations."""
    return sha256(ascii(terms).encode()).hexdigest()


def fingerprint(setting_digest: str, files: list[File]) -> str:
    """Return a digest of the names and contents of `files`, combined with another digest."""
    return digest(setting_digest, [(f.name, sha256(f.content).hexdigest()) for f in files])


def setting_digest(setting: Setting, *terms: object) -> str:
    """Return a digest of `terms` and of everything in the setting that can affect a result."""
    given = [File(name, (setting.folder / name).read_bytes()) for name in setting.given]
    # The two constants are part of the names of saved matches, which every release must find.
    return fingerprint(digest("1.0.0", 2, setting.seconds, terms), given)
