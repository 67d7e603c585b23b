"""Holds three things against each other: the manual's rules, explain, and a real sandbox."""

import fnmatch
import json
import os
import random
import subprocess
import sys

NAMES = ["a", "b", "c d", "k.pem"]
ALIAS = "/alias"

# Tries each path, then tries to rename each directory. Writes are marks, to be found on the host.
PROBE = """
import json, os, sys
seen = {}
for path, is_directory in json.loads(sys.argv[1]):
    try:
        marker = os.path.join(path, "content") if is_directory else path
        open(marker).close()
    except OSError:
        seen[path] = "unreadable"
        continue
    try:
        with open(marker, "a") as file:
            file.write(path + "\\n")
        seen[path] = "writable"
    except OSError:
        seen[path] = "read-only"
moved = []
for path, is_directory in json.loads(sys.argv[1]):
    try:
        os.rename(path, path + ".moved")
        os.rename(path + ".moved", path)
        moved.append(path)
    except OSError:
        pass
print(json.dumps([seen, moved]))
"""


def make_tree(rng, top, depth=0):
    """Returns {relative path: is a directory}."""
    os.makedirs(top)
    open(os.path.join(top, "content"), "w").close()
    tree = {}
    for name in rng.sample(NAMES, rng.randint(2, 4)):
        tree[name] = depth < 2 and rng.random() < 0.6
        if tree[name]:
            below = make_tree(rng, os.path.join(top, name), depth + 1)
            tree.update({f"{name}/{path}": kind for path, kind in below.items()})
        else:
            open(os.path.join(top, name), "w").close()
    return tree


def lineage(path):
    parts = path.split("/")
    return ["/".join(parts[:count]) for count in range(1, len(parts) + 1)]


def matches(pattern, path):
    if "/" in pattern:
        return pattern == "./" + path
    return fnmatch.fnmatchcase(os.path.basename(path), pattern)


def named(rules, key, path):
    return any(matches(pattern, path) for kind, pattern in rules if kind == key)


def is_hidden(rules, path):
    return any(
        named(rules, "hide", above)
        and not any(named(rules, "show", higher) for higher in lineage(above))
        for above in lineage(path)
    )


def expected(rules, mounts, path):
    if is_hidden(rules, path):
        return "hidden"
    for above in reversed(lineage(path)):
        if named(rules, "read-only", above) or mounts.get(above) == "ro":
            return "read-only"
        if above in mounts:
            return "read-write"
    return "read-write"


def write_policy(rng, file, top, rules, mounts):
    lines = [f"[workspace]\n{key},optional = {pattern}" for key, pattern in rules]
    lines += [f"[mounts]\n{mode} = {top}/{path}" for path, mode in mounts.items()]
    lines.append(f"[mount alias]\nsource = {top}\ntarget = {ALIAS}\nmode = rw")
    rng.shuffle(lines)
    with open(file, "w") as out:
        out.write("\n".join(lines) + "\n")


def pinwrap(*arguments):
    return json.loads(subprocess.check_output(["pinwrap", *arguments]))


def check(seed, top):
    rng = random.Random(seed)
    tree = make_tree(rng, top)
    patterns = ["./" + path for path in tree] + NAMES + ["*.pem", "[ab]"]
    keys = ["hide", "read-only", "read-only", "show"]
    rules = [(rng.choice(keys), rng.choice(patterns)) for _ in range(rng.randint(1, 5))]
    visible = [path for path in tree if not is_hidden(rules, path)]
    chosen = rng.sample(visible, min(len(visible), rng.randint(0, 3)))
    mounts = {path: rng.choice(["ro", "rw"]) for path in chosen}

    # The alias is subject to hide and read-only, but not to the other mounts.
    wanted = {f"{top}/{path}": expected(rules, mounts, path) for path in tree}
    wanted.update({f"{ALIAS}/{path}": expected(rules, {}, path) for path in tree})
    paths = [(f"{start}/{path}", kind) for start in (top, ALIAS) for path, kind in tree.items()]
    options = ["-w", top, "-p", top + ".ini"]

    write_policy(rng, top + ".ini", top, rules, mounts)
    explained = pinwrap("explain", "--json", *options, *wanted)["paths"]
    assert {answer["path"]: answer["state"] for answer in explained} == wanted, seed

    write_policy(rng, top + ".ini", top, rules, mounts)
    seen, moved = pinwrap("run", *options, "python3", "-c", PROBE, json.dumps(paths))
    signs = {"hidden": "unreadable", "read-only": "read-only", "read-write": "writable"}
    assert seen == {path: signs[state] for path, state in wanted.items()}, seed

    for path, is_directory in tree.items():
        with open(os.path.join(top, path, "content") if is_directory else f"{top}/{path}") as file:
            writers = set(file.read().splitlines())
        names = {f"{top}/{path}", f"{ALIAS}/{path}"}
        assert writers == {name for name in names if wanted[name] == "read-write"}, (seed, path)
        if is_hidden(rules, path) or named(rules, "read-only", path):
            held = {f"{start}/{above}" for start in (top, ALIAS) for above in lineage(path)}
            assert not held & set(moved), (seed, path)


for case in range(int(sys.argv[2])):
    check(case, os.path.join(sys.argv[1], str(case)))
