"""Plays the jobs that `kpc init` writes: their shell as it stands, their actions by imitation."""

import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass, field

import yaml

from tests.support import KPC, Project


@dataclass
class Played:
    failed: list = field(default_factory=list)
    log: str = ""


class Runner:
    """A fresh machine for one job."""

    def __init__(self, folder, origin, variables):
        self.folder, self.origin = folder, origin
        self.clone = Project(folder / "workspace")
        # kpc is already here, so `python -m pip` has nothing to do.
        for name, command in {"kpc": shlex.join(KPC), "python": "true"}.items():
            (folder / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
            (folder / name).chmod(0o755)
        path = os.pathsep.join([str(folder), f"{sys.prefix}/bin", os.environ["PATH"]])
        self.variables = {**os.environ, **variables, "PATH": path}

    def check_out(self, ref, depth, lfs):
        self.clone.git("init", "-q")
        self.clone.git("remote", "add", "origin", self.origin.as_uri())
        if lfs:
            self.clone.git("lfs", "install", "--local")
        self.clone.git("fetch", "-q", *[f"--depth={depth}"] * bool(depth), "origin", ref)
        self.clone.git("checkout", "-q", "--detach", "FETCH_HEAD")

    def shell(self, script, variables=None):
        return subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script],
            cwd=self.clone.root,
            env=self.variables | (variables or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def play_github(self, workflow, job, ref, artifacts):
        token = self.variables.pop("GITHUB_TOKEN")
        self.variables["GITHUB_WORKSPACE"] = str(self.clone.root)
        self.variables["RUNNER_TEMP"] = str(self.folder)
        self.variables["GITHUB_ENV"] = self.variables["GITHUB_OUTPUT"] = os.devnull
        workflow = workflow.replace("${{ github.token }}", token)
        workflow = workflow.replace("${{ runner.temp }}", str(self.folder))
        played = Played()
        for step in yaml.safe_load(workflow)["jobs"][job]["steps"]:
            condition = step.get("if", "")
            if played.failed and "always()" not in condition and "!cancelled()" not in condition:
                continue
            if "uses" in step:
                self.imitate(step["uses"].partition("@")[0], step.get("with", {}), ref, artifacts)
                continue
            done = self.shell(step["run"], step.get("env"))
            played.log += done.stdout
            if done.returncode and not step.get("continue-on-error"):
                played.failed.append(step["name"])
        return played

    def imitate(self, action, options, ref, artifacts):
        if action == "actions/checkout":
            self.check_out(ref, options.get("fetch-depth", 1), options.get("lfs"))
        elif action == "actions/upload-artifact" and (self.folder / options["path"]).exists():
            shutil.copytree(options["path"], artifacts / options["name"], dirs_exist_ok=True)
        elif action == "actions/download-artifact" and (artifacts / options["name"]).exists():
            shutil.copytree(artifacts / options["name"], options["path"])

    def play_gitlab(self, pipeline, job, ref):
        jobs = yaml.safe_load(pipeline)
        settings = jobs[jobs[job]["extends"]] | jobs[job]
        self.variables["CI_PROJECT_DIR"] = str(self.clone.root)
        self.check_out(ref, int(settings["variables"]["GIT_DEPTH"]), lfs=False)
        # Compiling the kernels anew for each job would take most of the test's time.
        commands = [*settings["before_script"], "unset NUMBA_CACHE_DIR", *settings["script"]]
        done = self.shell("\n".join(commands))
        return Played([job] * bool(done.returncode), done.stdout)
