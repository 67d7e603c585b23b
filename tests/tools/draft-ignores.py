"""draft-ignores.py DIRECTORY FIRST_SEED COUNT: random ignore rules, for a draft and git."""

import json
import random
import subprocess
import sys
from pathlib import Path

DIRECTORIES = ["", "a/", "a/b/", "b/", "b/a/", "b/a/new/", "new/", "new/a/"]
FILES = ["x.o", "x.c", "Y.O", "two words", "#c", "!n", "[x]", "c"]
PARTS = [
    *("a", "b", "c", "new", "*", "**", "*.o", "x.?", "[ab]", "[!a]*", "x.[co]", ".", "y.o"),
    *("two words", "two\\ words", "\\#c", "#c", "\\!n", "\\[x]"),
]


def rules(rng):
    lines = []
    for _ in range(rng.randint(0, 4)):
        body = "/".join(rng.choices(PARTS, k=rng.choice([1, 1, 1, 2, 3])))
        before, after = rng.choice(["", "", "/"]), rng.choice(["", "", "", "/", "  ", "\r"])
        lines.append(rng.choice(["", "", "!"]) + before + body + after + "\n")
    return "".join(lines)


def run(top, *words):
    return subprocess.run(words, cwd=top, stdout=subprocess.PIPE, check=True).stdout.decode()


def try_seed(top, seed):
    rng = random.Random(seed)
    for directory in "a/b", "b/a":
        (top / directory).mkdir(parents=True)
    run(top, "git", "init", "-q")
    run(top, "git", "config", "core.excludesFile", str(top / ".git/global"))
    run(top, "git", "config", "core.ignoreCase", rng.choice(["false", "false", "true"]))
    for file in ".git/global", ".git/info/exclude", ".gitignore", "a/.gitignore", "b/a/.gitignore":
        (top / file).write_text(rules(rng))
    paths = [directory + file for directory in DIRECTORIES for file in FILES]
    tracked = rng.sample([path for path in paths if "new" not in path], 3)
    for path in tracked:
        (top / path).touch()
    run(top, "git", "--literal-pathspecs", "add", "-f", *tracked)
    write = ["sh", "-c", 'mkdir -p b/a/new new/a; echo x | tee "$@" >/dev/null', "-", *paths]
    run(top, "pinwrap", "run", "--draft", top.name, *write)
    review = json.loads(run(top, "pinwrap", "diff", top.name, "--json", "--no-ignored"))
    run(top, *write)
    kept = set(run(top, "git", "ls-files", "-zco", "--exclude-standard").split("\0")) & set(paths)
    selected = {change["path"] for change in review["changes"] if change["after"]["type"] == "file"}
    assert selected == kept, (selected - kept, kept - selected)
    return len(paths) - len(kept)


def main():
    first, count = int(sys.argv[2]), int(sys.argv[3])
    ignored = 0
    for seed in range(first, first + count):
        print("seed", seed, flush=True)
        ignored += try_seed(Path(sys.argv[1]) / f"seed{seed}", seed)
    assert ignored > count


main()
