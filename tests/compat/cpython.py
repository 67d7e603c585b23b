"""cpython.py OUTSIDE.xml INSIDE.xml INTENDED MODULE...: compares two runs, case by case."""
import collections
import fnmatch
import sys
from xml.etree import ElementTree


def outcome(case):
    tags = {child.tag for child in case}
    return "failed" if tags & {"failure", "error"} else "skipped" if "skipped" in tags else "passed"


def read(path):
    """A case that ran twice failed the first time, and the second time counts."""
    cases = ElementTree.parse(path).iter("testcase")
    return {case.get("name").split()[0]: outcome(case) for case in cases if case.get("name")}


outside, inside = read(sys.argv[1]), read(sys.argv[2])
with open(sys.argv[3], encoding="utf-8") as file:
    intended = [line.split() for line in file if line.strip() and not line.startswith("#")]

counts = collections.Counter()
for name, before in sorted(outside.items()):
    after = inside.get(name, "missing")
    if after in (before, "passed"):
        counts[after] += 1
    elif any(after == how and fnmatch.fnmatchcase(name, pattern) for how, pattern in intended):
        counts["intended"] += 1
    else:
        counts["unexplained"] += 1
        print(f"{name}: {before} outside, {after} inside")

# A module that crashes records no case, and would look the same in both halves.
ran = {name.split(".")[1] for name, how in outside.items() if how == "passed"}
crashed = [module for module in sys.argv[4:] if module not in ran]
for module in crashed:
    print(f"{module}: no case passed outside")

print(", ".join(f"{count} {what}" for what, count in sorted(counts.items())))
sys.exit(counts["unexplained"] > 0 or len(crashed) > 0)
