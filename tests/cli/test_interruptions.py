"""Commands that write, under a full disk and a kill. The edits have such tests of their own."""

import resource
import shutil
import subprocess
import sys

import pytest

from tests.support import KPC, Project, csv_text, product_rows

COMMANDS = {
    "train": ["train", "--folds=2", "--output=model"],
    "predict": ["predict", "pool.csv", "--model=model", "--output=out.csv"],
    "export": ["export", "rows", "--output=out.parquet"],
    "import-rows": ["import", "rows", "pool.csv", "--create"],
    "import-taxonomy": ["import", "taxonomy", "paths.txt"],
    "suggest": ["suggest", "pool.csv", "--model=model", "--output=queue.xlsx"],
    "autolabel": ["autolabel", "pool.csv", "--model=model"],
    "label": ["label", "answers.csv", "--apply"],
}
# Dies as it is about to put the nth of the user's files in place.
KILLED = """
import itertools, os, signal, sys
from kpc_tools.cli.main import main
turns, fatal = itertools.count(), int(sys.argv.pop(1))
def watch(event, arguments):
    is_ours = event == "os.rename" and os.path.abspath(arguments[1]).startswith(os.getcwd())
    if is_ours and ".kpc/" not in os.fspath(arguments[1]) and next(turns) == fatal:
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(watch)
main()
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("original")).stock()
    project.kpc("train", "--output", project.root / "model")
    fresh = product_rows({"tea": ["tea", "oolong"], "Soup": ["soup", "borscht"]}, 30, seed=1)
    project.rows(product_rows(rows_each=140)).rows(fresh, "pool.csv").rows(
        fresh[:30], "answers.csv"
    )
    project.write("paths.txt", "".join(f"Tools > Tool {number}\n" for number in range(30)))
    project.write("out.csv", csv_text(fresh[:3])).write("out.parquet", "an earlier export")
    return project


def copy(project, folder):
    return Project(shutil.copytree(project.root, folder, ignore=shutil.ignore_patterns(".kpc")))


def visible(project):
    files = (file.relative_to(project.root) for file in project.root.rglob("*") if file.is_file())
    shown = (file for file in files if not any(part.startswith(".") for part in file.parts))
    return {str(file): (project.root / file).read_bytes() for file in shown}


def no_room():
    resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))


@pytest.mark.parametrize("name", COMMANDS)
def test_a_full_disk_is_reported_and_changes_nothing(original, tmp_path, name):
    project = copy(original, tmp_path / "full")
    command = [*KPC, *COMMANDS[name]]
    done = subprocess.run(
        command, cwd=project.root, capture_output=True, text=True, preexec_fn=no_room
    )
    assert (done.returncode, "Traceback" in done.stderr) == (2, False), done.stderr
    assert "space" in done.stderr
    assert visible(project) == visible(original)


@pytest.mark.parametrize(
    ("name", "turn"),
    [("train", 1), ("predict", 0), ("import-rows", 1), ("import-taxonomy", 1), ("autolabel", 0)],
)
def test_a_kill_leaves_whole_files_and_a_second_run_finishes(
    original, tmp_path, monkeypatch, name, turn
):
    whole, killed = copy(original, tmp_path / "whole"), copy(original, tmp_path / "killed")
    monkeypatch.chdir(whole.root)
    whole.kpc(*COMMANDS[name])
    command = [sys.executable, "-c", KILLED, str(turn), *COMMANDS[name]]
    assert subprocess.run(command, cwd=killed.root, capture_output=True).returncode == -9
    before, after, now = visible(original), visible(whole), visible(killed)
    assert before.keys() <= now.keys()
    assert all(content in (before.get(path), after.get(path)) for path, content in now.items())
    monkeypatch.chdir(killed.root)
    killed.kpc(*COMMANDS[name])
    assert visible(killed) == after
