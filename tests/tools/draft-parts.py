"""draft-parts.py DIRECTORY FIRST_SEED COUNT: twin drafts get the same random edits.

So do their workspaces. One draft is applied at once, and the other in random parts,
with runs between them.
"""

import collections
import json
import os
import random
import re
import shutil
import stat
import subprocess
import sys
from pathlib import Path

SCRAMBLE = shutil.which("scramble")
TEXTS = [f"text/{number}" for number in range(6)]
seen = collections.Counter()


def pinwrap(top, *words):
    done = subprocess.run(["pinwrap", *words], cwd=top, capture_output=True, check=False)
    assert done.returncode == 0, (words, done.stderr)
    return done.stdout


def tree(top):
    found = {}
    for path in Path(top).rglob("*"):
        mode = path.lstat().st_mode
        content = os.readlink(path) if path.is_symlink() else None
        found[str(path.relative_to(top))] = (
            mode,
            path.read_bytes() if stat.S_ISREG(mode) else content,
        )
    return found


def line_edits(rng, side):
    """A script that marks some lines, each with a word of its own."""
    return "".join(
        f"sed -i '{rng.randint(1, 40)}s/$/ {side}{number}/' {rng.choice(TEXTS)};"
        for number in range(5)
    )


def build(top, seed):
    """Returns the tree at the start, as the draft left it, and as the host did."""
    rng = random.Random(seed)
    (top / "text").mkdir(parents=True)
    for text in TEXTS:
        (top / text).write_text("".join(f"{line}\n" for line in range(40)))
    subprocess.run([SCRAMBLE, str(seed), "60"], cwd=top, check=True)
    start = tree(top)
    script = f"{line_edits(rng, 'draft')} /scramble {seed}1 25"
    pinwrap(top, "run", "--draft", top.name, "--ro", f"{SCRAMBLE}:/scramble", "sh", "-c", script)
    drafted = view(top)
    script = f"{line_edits(rng, 'host')} {SCRAMBLE} {seed}2 {rng.choice([0, 3, 8])}"
    subprocess.run(["sh", "-c", script], cwd=top, check=True)
    return start, drafted, tree(top)


def has_draft(top):
    drafts = json.loads(pinwrap(top, "list", "--json"))["drafts"]
    return top.name in [draft["name"] for draft in drafts]


def view(top):
    copy = top.with_suffix(".view")
    shutil.rmtree(copy, ignore_errors=True)
    copy.mkdir()
    options = ["--draft", top.name, "--set", "workspace.mode=ro", "--rw", f"{copy}:/copy"]
    pinwrap(top, "run", *options, "cp", "-a", ".", "/copy")
    return tree(copy)


def real_name(path):
    return os.fsdecode(re.sub(rb"\\x(ff)", b"\xff", path.encode()))


def pattern(path):
    return "/" + re.sub(r"([\\*?\[])", r"\\\1", path)


def is_directory(side):
    return side is not None and side["type"] == "directory"


def apply(top, selection):
    """Applies what is selected and in no conflict, by the digest of its review."""
    words = [top.name, "--merge", *selection]
    while True:
        review = json.loads(pinwrap(top, "diff", "--json", *words))
        conflicts = [change for change in review["changes"] if change["conflict"]]
        if not conflicts:
            break
        seen.update(conflicts=1)
        # What a directory in conflict has lost in the draft can still go.
        kept = [change["path"] for change in conflicts if is_directory(change["before"])]
        inner = [
            f"./{real_name(change['path'])}"
            for change in review["changes"]
            if os.path.dirname(change["path"]) in kept
        ]
        if inner:
            apply(top, inner + [word for word in words if word.startswith("--exclude")])
        words += [f"--exclude={pattern(real_name(change['path']))}" for change in conflicts]
    before = tree(top)
    pinwrap(top, "apply", "--allow-links", "--digest", review["digest"], *words)
    after = tree(top)
    changed = {path for path in {*before, *after} if before.get(path) != after.get(path)}
    assert changed == {real_name(change["path"]) for change in review["changes"]}
    seen.update(merges=sum(change["merged"] for change in review["changes"]))
    seen.update(parts=bool(changed and review["unselected"]))


def apply_in_parts(top, rng):
    for _ in range(4):
        if not has_draft(top):
            return
        changes = json.loads(pinwrap(top, "diff", "--json", top.name))["changes"]
        paths = [real_name(change["path"]) for change in changes]
        some = rng.sample(paths, min(len(paths), rng.randint(1, 3)))
        named = [f"./{path}" for path in some]
        apply(top, named if rng.random() < 0.7 else [f"--exclude={pattern(path)}" for path in some])
        if has_draft(top) and rng.random() < 0.5:
            pinwrap(top, "run", "--draft", top.name, "true")
    if has_draft(top):
        apply(top, [])


def marks(files, side):
    return {mark for text in TEXTS for mark in re.findall(rf"{side}\d".encode(), files[text][1])}


def holds(entry, edited, start):
    """Whether an entry has what an edit of its mode or content gave it, as a merge may have."""
    if not (entry and edited and start) or not stat.S_ISREG(start[0] & edited[0] & entry[0]):
        return entry == edited
    keeps_mode = (entry[0] ^ edited[0]) & (edited[0] ^ start[0]) == 0
    added = set(edited[1].split()) - set(start[1].split())
    return entry == edited or keeps_mode and added <= set(entry[1].split())


def check_nothing_lost(top, start, drafted, hosted):
    now = tree(top)
    left = view(top) if has_draft(top) else {}
    assert marks(now, "host") == marks(hosted, "host")
    assert marks(drafted, "draft") <= marks(now, "draft") | marks(left or now, "draft")
    for path in {*start, *drafted, *hosted}:
        was = start.get(path)
        if hosted.get(path) != was:
            assert holds(now.get(path), hosted.get(path), was), f"the host's {path!r} is lost"
        if drafted.get(path) != was and not holds(now.get(path), drafted.get(path), was):
            assert left and left.get(path) == drafted.get(path), f"the draft's {path!r} is lost"


def try_seed(directory, seed):
    whole, parts = directory / f"whole{seed}", directory / f"parts{seed}"
    sides = build(whole, seed)
    assert build(parts, seed) == sides
    apply(whole, [])
    apply_in_parts(parts, random.Random(seed))
    assert tree(whole) == tree(parts), tree(whole).items() ^ tree(parts).items()
    for top in whole, parts:
        check_nothing_lost(top, *sides)


def main():
    first, count = int(sys.argv[2]), int(sys.argv[3])
    for seed in range(first, first + count):
        print("seed", seed, flush=True)
        try_seed(Path(sys.argv[1]), seed)
    assert all(seen[kind] > 0 for kind in ("conflicts", "merges", "parts")), seen


main()
