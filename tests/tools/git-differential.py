"""git-differential.py DIRECTORY FIRST-SEED COUNT

Does random work with git in twin repositories: in one directly, in the other under pinwrap. After
each run, the commands that pinwrap printed are run. Then the twins are the same, or the run failed,
or pinwrap named each difference. Odd seeds use the profile "default", and even ones "agent".

A seed ends at its first wrong run, and leaves its twins in DIRECTORY. VERBOSE=1 shows every run.
"""

import collections
import contextlib
import itertools
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from git_state import differences
from git_work import KINDS, PROTECTED, Work

TWIN = Path(__file__).parent.parent / "fixtures/git/twin.sh"
# With the dates fixed, the same work gives the same commit IDs.
KEPT = {
    "GIT_AUTHOR_DATE": "2020-01-01T00:00:00Z",
    "GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z",
    "GIT_EDITOR": "true",
}
HABITS = ["rebase.autoStash=true", "merge.conflictStyle=diff3", "branch.autoSetupRebase=always"]
HABITS += ["fetch.prune=true", "branch.autoSetupMerge=always", "core.safecrlf=false"]
HABITS += ["rerere.enabled=true", "merge.log=true", "submodule.recurse=true"]
HABITS += ["push.followTags=true"]
# A seed does this many kinds of work by themselves, and the others in runs of CHAIN kinds.
ALONE = 7
CHAIN = 3
# The notices that name a difference which no printed command mends, and what each accounts for.
NOTICES = {
    r"git could not write (.+?), which is protected .* repeat it outside": {"file", "index"},
    r"commit \w+ changes (.+?), which is protected": {"file", "index", "history"},
    r"the worktree \S+/(.+?) lay outside the workspace and is gone": {"checkout"},
}


class WrongRunError(Exception):
    """A run succeeded, and left a difference that pinwrap neither named nor mended."""


def choose_setup(rng):
    habits = [f"pull.rebase={rng.choice(['true', 'false'])}", *rng.sample(HABITS, 3)]
    return {
        "config": rng.choice([".gitconfig", ".config/git/config"]),
        "autocrlf": rng.choice(["input", "true", "false"]),
        "habits": " ".join(habits),
        "lists": rng.choice(["named", "default"]),
        "other": rng.choice([".env", ".vscode/launch.json", ".claude/settings.json", "src/a.txt"]),
        "submodule": rng.choice(["absent", "absent", "present"]),
        "worktree": rng.choice(["none", "none", "../early", ".claude/worktrees/early"]),
    }


def shell(script, directory, **variables):
    return subprocess.run(
        ["sh", "-c", script],
        cwd=directory,
        env=os.environ | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=300,
        check=False,
    )


def is_named(difference, errors):
    named = [
        path
        for pattern, kinds in NOTICES.items()
        if difference.kind in kinds
        for path in re.findall(f"^pinwrap: {pattern}", errors, re.MULTILINE)
    ]
    return all(any(Path(name).is_relative_to(path) for path in named) for name in difference.names)


class Twins:
    """Each twin takes its turn at one path, since paths get into commits and configuration."""

    def __init__(self, top, seed, tally):
        self.top, self.seed, self.tally = top, seed, tally
        self.profile = "default" if seed % 2 else "agent"
        self.here = top / "here"
        self.rng = random.Random(seed)
        self.work = Work(self.rng)
        os.environ.update(KEPT, HOME=f"{self.here}/home", XDG_STATE_HOME=f"{top}/state")
        (top / "outside").mkdir(parents=True)
        with self.turn("outside"):
            made = shell(TWIN.read_text(), self.here, **choose_setup(self.rng))
            assert made.returncode == 0, made.stderr
        self.copy_outside()

    @contextlib.contextmanager
    def turn(self, side):
        (self.top / side).rename(self.here)
        yield
        self.here.rename(self.top / side)

    def checkouts(self):
        return [path.parent for path in sorted(self.here.glob("home/**/.git"))]

    def copy_outside(self):
        shutil.rmtree(self.top / "inside", ignore_errors=True)
        subprocess.run(["cp", "-a", "outside", "inside"], cwd=self.top, check=True)
        # To git, a copied file has changed until it has looked at it.
        for side in "outside", "inside":
            with self.turn(side):
                for checkout in self.checkouts():
                    shell("git update-index -q --refresh", checkout)

    def run(self, side, line):
        with self.turn(side):
            return shell(line, self.work.checkout)

    def judge(self, run):
        """The verdict, and what speaks against pinwrap."""
        mends = [line for line in run.stderr.splitlines() if line.startswith("  git ")]
        mended = [(line, self.run("inside", line)) for line in mends]
        faults = [f"{line} failed: {result.stderr}" for line, result in mended if result.returncode]
        found = differences(self.top / "outside", self.top / "inside")
        if run.returncode == 0:
            faults += [f"not named: {one.text}" for one in found if not is_named(one, run.stderr)]
        if faults:
            return "wrong", faults
        if found:
            self.copy_outside()
        if run.returncode != 0:
            return "failed", []
        return "named" if found else "mended" if mends else "agreed", []

    def compare(self, lines, worked_outside):
        """Runs inside what has just run outside."""
        options = f"-p {self.profile} --rw {shlex.quote(str(self.here))}/remotes"
        options += "".join(f" -e {name}" for name in KEPT)
        command = shlex.join(["sh", "-c", " &&\n".join(lines)]) if len(lines) > 1 else lines[0]
        run = self.run("inside", f"pinwrap run {options} -- {command}")
        verdict, faults = self.judge(run)
        if verdict == "failed" and not worked_outside:
            verdict = "failed outside too"
        self.tally[verdict] += 1
        if faults or "VERBOSE" in os.environ:
            where = self.work.checkout.relative_to(self.here)
            print(f"== {verdict}: seed {self.seed}, {self.profile}, in {where}")
            print(*(f"$ {line}" for line in lines), *run.stderr.splitlines(), *faults, sep="\n")
        if faults:
            raise WrongRunError

    def run_outside(self, lines):
        """Yields each line once it has run outside, and whether it worked, up to one that fails."""
        for _ in range(50):
            with self.turn("outside"):
                line = next(lines, None)
            if not line:
                return
            worked = self.run("outside", line).returncode == 0
            yield line, worked
            if not worked:
                return

    def one_by_one(self, lines):
        """Each git command has a run of its own, and files are edited on the host."""
        for line, worked in self.run_outside(lines):
            if line.startswith("git "):
                self.compare([line], worked)
            else:
                self.run("inside", line)

    def all_in_one(self, lines):
        done, worked = zip(*self.run_outside(lines), strict=True)
        self.compare(done, all(worked))

    def step(self, kinds, method):
        with self.turn("outside"):
            places = [path for path in self.checkouts() if (path / ".gitattributes").exists()]
        project = self.here / "home/project"
        self.work.checkout = self.rng.choice(places) if self.rng.random() < 0.3 else project
        if self.rng.random() < 0.1:
            edit = self.work.edit(PROTECTED)
            for side in "outside", "inside":
                self.run(side, edit)
        method(itertools.chain.from_iterable(kind(self.work) for kind in kinds))
        for _ in range(3):
            self.one_by_one(self.work.conclude())

    def play(self):
        kinds = self.rng.sample(KINDS, len(KINDS))
        steps = [([kind], self.one_by_one) for kind in kinds[:ALONE]]
        steps += [(kinds[at:][:CHAIN], self.all_in_one) for at in range(ALONE, len(kinds), CHAIN)]
        self.rng.shuffle(steps)
        for step in steps:
            self.step(*step)
        self.work.checkout = self.here / "home/project"
        checked = self.run("inside", "git fsck --connectivity-only")
        assert checked.returncode == 0, (self.seed, checked.stdout, checked.stderr)


def main(directory, first, count):
    tally = collections.Counter()
    for seed in range(int(first), int(first) + int(count)):
        twins = Twins(Path(directory).resolve() / str(seed), seed, tally)
        with contextlib.suppress(WrongRunError):
            twins.play()
            shutil.rmtree(twins.top)
    print(", ".join(f"{number} {verdict}" for verdict, number in sorted(tally.items())))
    if tally["wrong"]:
        sys.exit("some runs were silently wrong")
    # A sandbox in which git always fails is never wrong.
    if tally["failed"] > (tally.total() - tally["failed outside too"]) / 4:
        sys.exit("too many runs failed only inside")


main(*sys.argv[1:])
