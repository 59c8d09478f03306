"""The class list of a run, and grading the students whose work or tests have changed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pathvalidate import is_valid_filename
from tqdm import tqdm

from gametree.course.grading.attempts import read_attempts
from gametree.course.grading.folder import SOLUTIONS, GradesFolder
from gametree.course.grading.jobs import GradingWorkers
from gametree.course.grading.layouts import Owner
from gametree.course.grading.results import Record, Result, digest, fingerprint, setting_digest
from gametree.course.grading.submissions import Submission, student_names
from gametree.course.running.workspace import File, Setting
from gametree.course.scheme import Scheme
from gametree.course.written import find_answers
from gametree.wording import count

RULES = 4  # increase this when a change to the grader could give the same work another mark


class Students:
    """The students in this download, and those whose results are kept from earlier downloads.

    `owners` holds a (display name, owner) pair for each student, and `names` holds their file names
    in the same order. `earlier` maps a display name to the result of the previous run. `resumed`
    counts the results that `mark` could reuse.
    """

    def __init__(
        self,
        scheme: Scheme,
        setting: Setting,
        folder: GradesFolder,
        handed_in: Sequence[Submission],
        download: Path,
    ) -> None:
        self._scheme, self._folder = scheme, folder
        self._download = digest(str(download.resolve()))[:16]
        code = [cell["source"] for cell in scheme.notebook["cells"] if cell["cell_type"] == "code"]
        terms = (code, list(scheme.points.items()), RULES)
        self._tests = fingerprint(digest(terms), setting.teachers_files())
        # Another release may mark differently, so it grades everyone again.
        release = version("gametree")
        self._run = setting_digest(setting, self._tests, setting.title, scheme.handout, release)
        records = {name: r for name, r in folder.records.items() if name != SOLUTIONS}
        files = {
            s.owner: n for s in handed_in for n, r in records.items() if r.is_of(s.owner, s.student)
        }
        older = [s for s in handed_in if self._is_older(s, records.get(files.get(s.owner, "")))]
        handed_in = [s for s in handed_in if s not in older]
        files = {s.owner: files[s.owner] for s in handed_in if s.owner in files}
        kept = self._still_valid({n: r for n, r in records.items() if n not in files.values()})
        files |= {record.owner: name for name, record in kept.items()}
        self.owners = student_names([s.owner for s in handed_in] + [r.owner for r in kept.values()])
        self.earlier = {s: records[files[o]] for s, o in self.owners if o in files}
        self.names = list(_file_names(student for student, _ in self.owners))
        by_owner = {submission.owner: submission for submission in handed_in}
        self._members = [
            (name, student, by_owner.get(owner), files.get(owner))
            for name, (student, owner) in zip(self.names, self.owners, strict=True)
        ]
        self.resumed = 0
        self.notes: list[str] = []
        if absent := len(kept) - len(older):
            self.notes.append(
                f"Kept the earlier results of {count(absent, 'student')} with no work in these "
                f"submissions. To drop a student, delete their file in {folder.path / 'results'}."
            )
        if older:
            self.notes.append(
                f"Kept the results of later work by {'; '.join(s.student for s in older)}. To mark "
                f"these older submissions instead, delete their files in {folder.path / 'results'}."
            )

    def _is_older(self, submission: Submission, record: Record | None) -> bool:
        """Return whether `record` is for later work by this student, from another download."""
        if record is None or record.download in ("", self._download):
            return False
        with suppress(ValueError, OSError):
            files = submission.files()
            if record.upload and (upload := _latest_upload(files)):
                return upload < record.upload
            return _work_digest(files) in record.replaces
        return False

    def _still_valid(self, absent: dict[str, Record]) -> dict[str, Record]:
        """Return the records of absent students that were graded with the current tests.

        Raise FileExistsError if any other record would be lost, unless --overwrite was given.
        """
        columns = [(item.name, item.points) for item in self._scheme.items]

        def is_valid(record: Record) -> bool:
            if record.tests:
                return record.tests == self._tests
            return [(mark.name, mark.points) for mark in record.result.marks] in (columns, [])

        stale = [record.student for record in absent.values() if not is_valid(record)]
        if stale and not self._folder.output.overwrite:
            raise FileExistsError(
                f"{self._folder.path} holds the results of {count(len(stale), 'student')}, such as "
                f"{stale[0]}, whose latest work is not here and was marked by an earlier "
                "version of the assignment. Put all the submissions in one folder and grade that, "
                "give another --out, or add --overwrite to drop those results."
            )
        return {name: record for name, record in absent.items() if is_valid(record)}

    def mark(self, pool: GradingWorkers) -> None:
        """Grade the students, and save each result as soon as it is ready."""
        folder = self._folder
        # A file is renamed when a second student has the same name. Load all such files before
        # saving any, because one student's new file name may be another's old one.
        moved = {n: folder.load(old) for n, _, _, old in self._members if old and old != n}
        for name, record in moved.items():
            folder.save(name, record)
        amount = sum(submission is not None for _, _, submission, _ in self._members)
        with tqdm(total=amount, desc="Grading", unit="student", disable=None) as progress:
            for (name, record, left_out), result in pool.results(self._tasks(progress)):
                folder.save(name, replace(record, result=_note_skipped_files(left_out, result)))
                if name != SOLUTIONS:
                    progress.update()

    def _tasks(
        self, progress: "tqdm[Any]"
    ) -> Iterator[tuple[tuple[str, Record, list[str]], list[File] | None]]:
        """Yield a task for each submission that needs grading, and save the other results."""
        folder = self._folder
        if self._scheme.has_solutions and self._scheme.items:
            if (own := folder.records.get(SOLUTIONS)) and own.is_current(self._run):
                folder.output.keep(f"results/{SOLUTIONS}.json")
            else:
                yield (SOLUTIONS, Record("", self._run, Result(), Owner("")), []), None
        for name, student, submission, earlier in self._members:
            if submission is None:
                record = folder.load(name)
                lost = ["(This answer is in answers.html inside before-upgrade.zip.)"]
                answers = record.answers or lost * len(self._scheme.questions)
                folder.save(name, replace(record, student=student, answers=answers))
                continue
            files, problem = [], ""
            try:
                files = submission.files()
            except (ValueError, OSError) as error:
                problem = str(error)
            uploads = [(file.upload, file.series) for file in files]
            record = Record(
                student,
                fingerprint(digest(self._run, submission.left_out, uploads), files),
                Result(problem=problem),
                submission.owner,
                submission.late,
                _written_answers(self._scheme, files),
                _work_digest(files),
                self._tests,
                self._download,
                _latest_upload(files),
            )
            if earlier:
                before = folder.records[earlier]
                record.replaces = sorted({*before.replaces, before.work} - {record.work, ""})
            if earlier and not problem and folder.records[earlier].is_current(record.fingerprint):
                record.result = folder.load(name).result
                self.resumed += 1
            elif not problem:
                yield (name, record, submission.left_out), files
                continue
            folder.save(name, record)
            progress.update()


def _work_digest(files: Sequence[File]) -> str:
    """Return a digest of the files' contents that ignores their names and order."""
    return digest(sorted(sha256(file.content).hexdigest() for file in files))


def _latest_upload(files: Sequence[File]) -> int:
    return max((file.upload for file in files), default=0)


def _note_skipped_files(left_out: list[str], result: Result) -> Result:
    """Add a note about files skipped for their size, and withhold the total if a test failed."""
    if left_out:
        note = f"{', '.join(left_out[:3])} had to be left out, because the submission is too large"
        result.notes.append(note)
        if not all(mark.earned for mark in result.marks):
            result.problem = result.problem or note
    return result


def _written_answers(scheme: Scheme, files: list[File]) -> list[str]:
    """Return the student's answer to each written question.

    If their notebooks give different answers, all are included, each under its file's name.
    """
    attempts = [a for a in read_attempts(files if scheme.questions else []) if a.notebook]
    found = {a: find_answers(scheme.notebook, a.notebook or {}) for a in attempts}
    answers = []
    for number in range(len(scheme.questions)):
        given = {a: texts[number] for a, texts in found.items() if texts[number]}
        texts = {t: a.name for a, t in given.items() if given.keys().isdisjoint(a.replaced_by)}
        labelled = [f"In {name}:\n{text}" for text, name in texts.items()]
        answers.append("\n\n".join(labelled if len(texts) > 1 else texts))
    return answers


def _file_names(students: Iterable[str]) -> Iterator[str]:
    """Yield a file name for each student that is valid on Windows, and unique ignoring case."""
    taken: set[str] = set()
    for student in students:
        name = stem = re.sub(r"[^\w ()-]", "_", student)[:60].strip() or "_"
        copy = 1
        while name.casefold() in taken or not _is_valid_on_windows(name):
            copy += 1
            name = f"{stem}-{copy}"
        taken.add(name.casefold())
        yield name


def _is_valid_on_windows(name: str) -> bool:
    return is_valid_filename(name, platform="windows", fs_encoding="utf-8")
