"""Timing whole commands, as their users wait for them."""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

KPC = Path(sys.executable).with_name("kpc")
_BARE_READ = "import polars; polars.scan_csv('goldenset/**/*.csv', infer_schema=False).collect()"

# An installed package has its bytecode; a checkout may never have been allowed to write any.
compileall.compile_dir(Path(__file__).parents[1] / "kpc_tools", quiet=1)


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    stdout: str

    @property
    def gigabytes(self) -> float:
        return self.peak_bytes / 1e9


def run(command: Sequence[object], cwd: Path | None = None, *, ok: Sequence[int] = (0,)) -> Run:
    """Wall time and peak memory of a command, which must exit with a status in `ok`."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], cwd=cwd, stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode not in ok:
            printed = (out.read()[-2000:] + err.read()[-2000:]).decode(errors="replace")
            raise SystemExit(f"{list(command)} exited with {process.returncode}:\n{printed}")
        unit = 1 if sys.platform == "darwin" else 1024
        return Run(seconds, usage.ru_maxrss * unit, out.read().decode())


def kpc(*arguments: object, cwd: Path | None = None, ok: Sequence[int] = (0,)) -> Run:
    return run([KPC, *arguments], cwd, ok=ok)


def median(runs: Iterable[Run]) -> Run:
    listed = list(runs)
    seconds = statistics.median_low(each.seconds for each in listed)
    return next(each for each in listed if each.seconds == seconds)


def bare_read(repository: Path) -> Run:
    """The yardstick for reading: a process that only loads the golden set with polars."""
    return median(run([sys.executable, "-c", _BARE_READ], repository) for _ in range(5))


@contextmanager
def scratch_clone(repository: Path) -> Iterator[Path]:
    """A clone to edit, with no cache."""
    with tempfile.TemporaryDirectory() as folder:
        clone = Path(folder) / "repository"
        run(["git", "clone", "-q", repository.resolve(), clone])
        yield clone


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, ready for the docs."""
    print("| " + " | ".join(columns) + " |")
    print("|" + "---|" * len(columns))
    for row in rows:
        cells = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)
