"""Everyday work with git, as lines of shell that suit the state of a checkout."""

import os
import subprocess

SUBMODULE = "git -c protocol.file.allow=always submodule"
TRACKED = ["src/a.txt", "src/b.txt", "README.md", "CHANGES", "run.sh", "run.bat", "assets/logo.bin"]
NEW = ["src/new#.txt", "assets/new#.bin", "docs/new#.md"]
IGNORED = ["src/a.txt.swp", "notes/todo.txt", "build/out#.o", "scratch#.txt"]
PROTECTED = [".vscode/settings.json", ".vscode/settings.json", ".vscode/tasks.json", ".env"]
UNDER_WAY = {"rebase-merge": "rebase", "MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick"}


class Work:
    """Each method that KINDS names yields lines, and goes on once the last one has run."""

    def __init__(self, rng):
        self.rng = rng
        self.count = 0
        self.checkout = None

    def ask(self, *arguments):
        command = ["git", "--no-optional-locks", *arguments]
        return subprocess.check_output(command, cwd=self.checkout, text=True).splitlines()

    def fresh(self, name):
        self.count += 1
        return name.replace("#", str(self.count))

    def edit(self, paths):
        path = self.fresh(self.rng.choice(paths))
        line = f"line {self.count}" + self.rng.choice([r"\n", r"\r\n"])
        making = f"mkdir -p {path.rpartition('/')[0]} && " if "/" in path else ""
        return f"{making}printf '{line}' >>{path}"

    def mess(self):
        return [self.edit(paths) for paths in (TRACKED, NEW, IGNORED)]

    def other_branch(self):
        lines = self.ask("branch", "--all", "--no-contains", "HEAD", "--format=%(refname:short)")
        lines += self.ask("branch", "--remotes", "--format=%(refname:short)")
        return self.rng.choice([line for line in lines if "HEAD" not in line and line != "origin"])

    def tidy(self):
        if self.ask("status", "--porcelain", "-uno", "--ignore-submodules"):
            yield self.rng.choice(["git commit -qam tidy", "git stash -q", "git reset -q --hard"])

    def conclude(self):
        """Ends what stopped at a conflict."""
        directory = self.checkout / self.ask("rev-parse", "--git-dir")[0]
        for mark, command in UNDER_WAY.items():
            if (directory / mark).exists() and self.rng.random() < 0.5:
                yield f"git {command} --abort"
            while (directory / mark).exists() and self.ask("ls-files", "--unmerged"):
                yield "git add -A"
                yield f"git {command} --continue"
        if self.ask("ls-files", "--unmerged"):
            yield "git reset -q --hard"

    def add(self):
        yield from self.mess()
        yield self.rng.choice(["git add -A", "git add .", "git add -u", "git add --renormalize ."])

    def commit(self):
        yield from self.mess()
        yield "git add -A"
        lines = ["git commit -qm change#"] * 3 + ["git commit -q --amend"]
        yield self.fresh(self.rng.choice(lines))

    def commit_all(self):
        yield self.edit(self.ask("ls-files", "src", "assets", "run.*"))
        yield self.fresh("git commit -qam change#")

    def switch(self):
        yield from self.tidy()
        taken = self.ask("branch", "--format=%(if)%(worktreepath)%(then)%(refname:short)%(end)")
        target = self.other_branch()
        lines = [self.fresh("git switch -qc topic#"), f"git checkout -q --detach {target}"]
        lines += [self.fresh(f"git checkout -qb topic# {target}")] * 2
        if target.removeprefix("origin/") not in taken:
            lines += [f"git switch -q {target.removeprefix('origin/')}"] * 6
        yield self.rng.choice(lines)

    def merge(self):
        yield from self.tidy()
        target = self.other_branch()
        lines = [f"git merge -q {target}", f"git merge -q --no-ff {target}"]
        if target.startswith("origin/"):
            lines.append(f"git pull -q origin {target.removeprefix('origin/')}")
        yield self.rng.choice(lines)

    def rebase(self):
        yield from self.tidy()
        yield f"git rebase -q {self.other_branch()}"

    def pick(self):
        yield from self.tidy()
        target = self.other_branch()
        lines = [f"git cherry-pick {target}", f"git checkout -q {target} -- ."]
        yield self.rng.choice([*lines, f"git restore -s {target} .", "git revert -n HEAD"])

    def branch(self):
        name = self.fresh("side#")
        yield f"git branch -q {name} {self.other_branch()}"
        lines = [f"git branch -qD {name}", f"git branch -m {name} {name}-renamed"]
        yield self.rng.choice([*lines, f"git tag -am release v-{name}"])

    def stash(self):
        yield from self.mess()
        yield self.rng.choice(["git stash -q", "git stash -qu"])
        if self.rng.random() < 0.3:
            yield from self.switch()
        if self.rng.random() < 0.7:
            yield "git stash pop -q"

    def reset(self):
        yield from self.mess()
        yield "git reset -q --hard " + self.rng.choice(["HEAD", self.other_branch()])

    def clean(self):
        yield from self.mess()
        yield self.rng.choice(["git clean -qfd"] * 3 + ["git clean -qfdx", "git clean -qfdX"])

    def mv(self):
        path = self.rng.choice(self.ask("ls-files", "src", "assets", "run.*"))
        start, _, ending = path.rpartition(".")
        yield self.fresh(f"git mv {path} {self.rng.choice([start, 'moved'])}-#.{ending}")

    def push(self):
        if not self.ask("branch", "--show-current") or self.rng.random() < 0.6:
            yield self.fresh("git switch -qc topic#")
        yield from self.commit_all()
        remote = "origin"
        if self.rng.random() < 0.2:
            remote = self.fresh("fork#")
            yield f'git remote add {remote} "${{HOME%/home}}/remotes/origin.git"'
        yield f"git push -qfu {remote} HEAD"

    def worktree(self):
        others = [line.split()[0] for line in self.ask("worktree", "list")[1:]]
        others = [os.path.relpath(path, self.checkout) for path in others]
        others = [path for path in others if set(path) - set("./")]  # neither here nor above
        if others and self.rng.random() < 0.5:
            path = self.rng.choice(others)
            lines = ["git worktree prune", "git gc -q", f"git worktree remove --force {path}"]
            yield self.rng.choice([*lines, f"git -C {path} commit -q --allow-empty -m there"])
            return
        path = self.fresh(self.rng.choice([".claude/worktrees/w#", "trees/w#", "../w#"]))
        yield f"git worktree add -q {path} " + self.rng.choice(["", "-b " + self.fresh("topic#")])
        if self.rng.random() < 0.5:
            yield f"echo {self.count} >>{path}/run.sh"
            yield f"git -C {path} commit -qam there"

    def submodule(self):
        yield f"{SUBMODULE} -q update --init"
        choice = self.rng.random()
        if choice < 0.4:
            yield f"echo {self.fresh('line#')} >>libs/one/code.c"
            yield "git -C libs/one commit -qam library"
            yield self.fresh("git -C libs/one push -q origin HEAD:refs/heads/topic#")
            yield "git commit -qam bump"
        elif choice < 0.6:
            yield self.fresh(f"{SUBMODULE} -q add ../library.git libs/new#")
            yield "git commit -qm submodule"
        elif choice < 0.7:
            yield "git submodule -q deinit -f libs/one"


KINDS = [
    *(Work.add, Work.commit, Work.commit_all, Work.switch, Work.switch, Work.merge, Work.rebase),
    *(Work.stash, Work.reset, Work.clean, Work.mv, Work.push, Work.worktree, Work.submodule),
    *(Work.pick, Work.branch),
]
