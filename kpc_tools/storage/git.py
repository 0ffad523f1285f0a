"""Running git."""

import os
import subprocess
from pathlib import Path

from kpc_tools.domain.errors import KpcError


class Git:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # Hooks export these relative to git's root, which need not be ours. GIT_INDEX_FILE stays:
        # under `commit -a` it names the index that is being committed.
        leaked = ("GIT_DIR", "GIT_WORK_TREE", "GIT_PREFIX")
        self._environment = {key: value for key, value in os.environ.items() if key not in leaked}
        self._environment |= {"GIT_OPTIONAL_LOCKS": "0", "LANGUAGE": "en"}

    def run(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            ["git", *arguments],
            cwd=self.folder,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )

    def output(self, *arguments: str) -> bytes:
        """What the command prints; its failure is the user's to fix."""
        done = self.run(*arguments)
        if done.returncode:
            raise self._failure(done)
        return done.stdout

    def answer(self, *arguments: str) -> str | None:
        """What the command prints, or None where it says no."""
        done = self.run(*arguments)
        return None if done.returncode else os.fsdecode(done.stdout).strip()

    def commit(self, ref: str) -> str | None:
        return self.answer("rev-parse", "-q", "--verify", "--end-of-options", f"{ref}^{{commit}}")

    def is_repository(self) -> bool:
        try:
            done = self.run("rev-parse", "--is-inside-work-tree")
        except FileNotFoundError:
            return False
        # Any other refusal, such as dubious ownership, must not pass for a first run.
        if done.returncode and b"not a git repository" not in done.stderr:
            raise self._failure(done)
        return done.stdout.strip() == b"true"

    def is_shallow(self) -> bool:
        return self.answer("rev-parse", "--is-shallow-repository") == "true"

    def _failure(self, done: subprocess.CompletedProcess[bytes]) -> KpcError:
        return KpcError(
            f"git {done.args[1]} failed: {done.stderr.decode(errors='replace').strip()}",
            hint="fix what git reports, then run kpc again",
            path=self.folder,
        )
