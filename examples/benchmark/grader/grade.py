"""grade.py ORACLE ANSWERS SOLUTION: prints the grade as JSON.

The candidate wrote ANSWERS and SOLUTION. They are read as data, and nothing of them is run.
"""
import json
import sys


def lines(path):
    with open(path, "rb") as file:
        return file.read().splitlines()


def is_right(expected, line):
    try:
        answer = json.loads(line)
    except (ValueError, RecursionError):
        return False
    # To Python, True is 1.
    return answer == expected and isinstance(answer, bool) == isinstance(expected, bool)


oracle, answers, solution = map(lines, sys.argv[1:])
passed = sum(map(is_right, map(json.loads, oracle), answers))
print(json.dumps({"passed": passed, "total": len(oracle), "lines": len(solution)}))
