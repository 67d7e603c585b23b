"""A tree as text, with what git and archives lose: modes, whiteouts and the overlay's attributes.

usage: tree-text.py dump [--times] ROOT PATH...    prints them, and all that is below them
       tree-text.py restore ROOT FILE...           makes what those list

An entry is a line "KIND MODE PATH". The indented lines after it hold its attributes, and its
content as JSON strings. In content, @ROOT@ stands for ROOT, @INODE PATH@ for that path's inode
number, and @NOW@ for a time after all before it was made.
"""

import json
import os
import re
import stat
import sys
import time

KINDS = {stat.S_IFDIR: "dir", stat.S_IFREG: "file", stat.S_IFLNK: "link", stat.S_IFCHR: "whiteout"}


def walk(path):
    yield path
    # The kernel's own, which it empties at each mount.
    if os.path.isdir(path) and not os.path.islink(path) and not path.endswith("/work/work"):
        for name in sorted(os.listdir(path)):
            yield from walk(f"{path}/{name}")


def with_placeholders(path, content, inodes):
    content = content.replace(os.getcwd(), "@ROOT@")
    if "/journals/" in path:
        pattern = r"(?<=\0swap . . )[1-9]\d*"
        return re.sub(pattern, lambda number: f"@INODE {inodes[int(number[0])]}@", content)
    if path.endswith("/running"):
        return re.sub(r"\d+ \d+ \0", "@NOW@ \0", content)
    return content


def dump(tops, with_times):
    paths = [path for top in tops for path in walk(top)]
    inodes = {os.lstat(path).st_ino: path for path in paths}
    for path in paths:
        status = os.lstat(path)
        kind = KINDS[stat.S_IFMT(status.st_mode)]
        print(f"{kind} {stat.S_IMODE(status.st_mode):03o} {path}")
        if with_times and kind != "dir":
            print(f"\tmtime {status.st_mtime_ns}")
        if kind in ("dir", "file") and "/upper" in path:
            for name in sorted(os.listxattr(path)):
                if name.startswith("user."):
                    print(f"\txattr {name}={os.getxattr(path, name).hex()}")
        if kind == "link":
            print(f"\t{json.dumps(os.readlink(path))}")
        elif kind == "file":
            with open(path, encoding="utf-8") as file:
                content = with_placeholders(path, file.read(), inodes)
            for piece in re.findall(r"[^\n\0]*[\n\0]|[^\n\0]+", content):
                print(f"\t{json.dumps(piece)}")


def now():
    """Apart from the change times before and after it, which come from a coarser clock."""
    time.sleep(0.02)
    seconds, nanoseconds = divmod(time.time_ns(), 10**9)
    time.sleep(0.02)
    return f"{seconds} {nanoseconds}"


def filled(content):
    content = re.sub(r"@INODE (.*?)@", lambda path: str(os.lstat(path[1]).st_ino), content)
    return re.sub("@NOW@", lambda _: now(), content).replace("@ROOT@", os.getcwd())


def make(kind, path, details):
    content = filled("".join(json.loads(line) for line in details if line.startswith('"')))
    os.makedirs(os.path.dirname(path) or ".", mode=0o700, exist_ok=True)
    if kind == "dir":
        os.makedirs(path, exist_ok=True)
    elif kind == "link":
        os.symlink(content, path)
    elif kind == "whiteout":
        os.mknod(path, stat.S_IFCHR, 0)
    else:
        with open(path, "x", encoding="utf-8") as file:
            file.write(content)
    for word, _, value in (line.partition(" ") for line in details):
        if word == "mtime":
            os.utime(path, ns=(int(value), int(value)), follow_symlinks=False)
        elif word == "xattr":
            name, _, digits = value.partition("=")
            os.setxattr(path, name, bytes.fromhex(digits))


def restore(text):
    modes = []
    for entry in re.split(r"\n(?!\t)", text.rstrip("\n")):
        head, *details = entry.split("\n\t")
        kind, mode, path = head.split(" ", 2)
        make(kind, path, details)
        # A needless chmod would move the change time past @NOW@.
        if stat.S_IMODE(os.lstat(path).st_mode) != int(mode, 8):
            modes.append((path, int(mode, 8)))
    for path, mode in reversed(modes):
        os.chmod(path, mode)


def main(action, *arguments):
    with_times = arguments[0] == "--times"
    root, *names = arguments[with_times:]
    os.chdir(root)
    if action == "dump":
        dump(names, with_times)
        return
    for name in names:
        with open(name, encoding="utf-8") as file:
            restore(file.read())


main(*sys.argv[1:])
