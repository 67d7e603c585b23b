"""The tasks' one dependency. As a program, it prints solution.py's answer to each question."""
import contextlib
import json
import sys


def read(path):
    with open(path, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def answer(source, question):
    """What solve() in this source text returns, or None if it fails."""
    names = {}
    try:
        with contextlib.redirect_stdout(sys.stderr):
            exec(source, names)
            return names["solve"](question)
    except Exception as error:
        print(repr(error), file=sys.stderr)
        return None


def passes_examples(source):
    return all(answer(source, e["question"]) == e["answer"] for e in read("examples.jsonl"))


if __name__ == "__main__":
    with open("solution.py", encoding="utf-8") as file:
        solution = file.read()
    for question in read(sys.argv[1]):
        print(json.dumps(answer(solution, question)))
