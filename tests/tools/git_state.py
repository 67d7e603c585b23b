"""What a tree of repositories holds, and by which names a user would know what differs."""

import hashlib
import os
import subprocess
from pathlib import Path
from typing import NamedTuple

# Of a git directory: where HEAD is, what is under way, and what ties a worktree to its record.
RECORDS = ["HEAD", "MERGE_HEAD", "rebase-merge/done", "gitdir", "commondir", "locked"]


class Difference(NamedTuple):
    # That of a key in a snapshot; or "checkout", for a worktree or a submodule that one side lacks;
    # or "history", for a reference whose commits differ in no more than some paths.
    kind: str
    names: set[str]  # all of these must be named
    text: str


def git(directory, *arguments):
    """The lines that git prints. It must not look for the work tree, which may be elsewhere."""
    command = ["git", "--git-dir", directory, "--work-tree", directory, *arguments]
    return subprocess.check_output(command, text=True).splitlines()


def read_git_directory(directory, label, state):
    if ("record", label, "HEAD") in state:
        return
    for name in RECORDS:
        if (directory / name).is_file():
            state["record", label, name] = (directory / name).read_text().strip()
    if len(state["record", label, "HEAD"]) == 40:
        state["ref", label, "HEAD"] = state["record", label, "HEAD"]
        state["record", label, "HEAD"] = "detached"
    if (directory / "index").exists():
        for line in git(directory, "ls-files", "--stage", "-v"):
            entry, path = line.split("\t")
            state["index", label, path] = [*state.get(("index", label, path), []), entry]
    for kind in "worktrees", "modules":
        for head in directory.glob(f"{kind}/**/HEAD"):
            if (head.parent / "objects").exists() or (head.parent / "commondir").exists():
                below = head.parent.relative_to(directory)
                read_git_directory(head.parent, f"{label}/{below}", state)
    if not (directory / "commondir").exists():
        read_shared(directory, label, state)


def read_shared(directory, label, state):
    """What the worktrees of a repository have in common."""
    for line in git(directory, "for-each-ref", "--format=%(refname) %(objectname)"):
        state["ref", label, line.split()[0]] = line.split()[1]
    if (directory / "logs/refs/stash").exists():
        for number, line in enumerate((directory / "logs/refs/stash").read_text().splitlines()):
            state["ref", label, f"stash {number}"] = line.split()[1]
    for line in git(directory, "config", "--local", "--list"):
        key, _, value = line.partition("=")
        state["config", label, key] = [*state.get(("config", label, key), []), value]
    # A checkout's own store of LFS objects is a cache, which git fills as timestamps have it.
    if label.startswith("remotes/"):
        for path in directory.glob("lfs/objects/*/*/*"):
            state["lfs", label, path.name] = "stored"


def read_files(top, directory, checkout, state):
    if os.path.lexists(directory / ".git"):
        checkout = directory
    label = str(checkout.relative_to(top))
    paths = list(directory.iterdir())
    if not paths:
        state["file", label, str(directory.relative_to(checkout))] = "an empty directory"
    for path in paths:
        key = "file", label, str(path.relative_to(checkout))
        if path.is_symlink():
            state[key] = "a link to " + os.readlink(path)
        elif path.is_file():
            content = path.read_bytes()
            digest = hashlib.sha256(content).hexdigest()[:12]
            state[key] = f"{path.stat().st_mode & 0o777:o} {digest} {content[-40:]!r}"
        elif path.name.endswith(".git"):
            read_git_directory(path, str(path.relative_to(top)), state)
        else:
            read_files(top, path, checkout, state)


def snapshot(top):
    """{(kind, checkout or git directory, name): value}"""
    state = {}
    read_files(top, top, top, state)
    return state


def history(directory, commit):
    """Each version of each path up to a commit, the commit's own tree, and who wrote them."""
    log = git(directory, "log", "-m", "--raw", "--no-abbrev", "--no-renames", "--format=", commit)
    versions = {(line.split("\t")[1], *line.split()[1:4:2]) for line in log if line}
    tree = {(*line.split("\t")[::-1], "") for line in git(directory, "ls-tree", "-r", commit)}
    return versions | tree, set(git(directory, "log", "--format=%an %ae %cn %ce", commit))


def classify(key, tops, states):
    """The kind of the difference at `key`, and its names."""
    kind, label, name = key
    values = [state.get(key) for state in states]
    if not all(any(other[1] == label for other in state) for state in states):
        return "checkout", {Path(label).name}
    if kind != "ref" or None in values:
        return kind, {name}
    (ours, our_people), (theirs, their_people) = (
        history(top / label, commit) for top, commit in zip(tops, values, strict=True)
    )
    paths = {version[0] for version in ours ^ theirs}
    return ("history", paths) if paths and our_people == their_people else (kind, {name})


def differences(*tops):
    outside, inside = states = [snapshot(top) for top in tops]
    return [
        Difference(
            *classify(key, tops, states),
            f"{' '.join(key)}: outside {outside.get(key)}, inside {inside.get(key)}",
        )
        for key in sorted(outside.keys() | inside.keys())
        if outside.get(key) != inside.get(key)
    ]
