"""pages.py CHECK PAGE...: prints what is wrong in pages of the manual, and fails if anything is.

links     Each relative link leads to a file, and each #anchor to a heading.
flags     Each "pinwrap ..." in code has a real command and real flags.
policies  Each ini block passes "pinwrap check", but for what it wants of the host.
examples  Runs the blocks marked "sh test" and "console test", in order, in the current directory.
          In a console block, the lines below each "$ " are its output, where "…" is any text and
          /home/you the home. An ini block that starts with "# NAME.ini" is saved as that file.

In a manual page, a block that starts with "[" is ini, and one under EXAMPLES is "sh test".
"""
import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

FENCE = re.compile(r"^ *```([^\n]*)\n(.*?)^ *```$", re.M | re.S)
COMMAND_LINE = re.compile(r"(?:^(?:\$ )?|[|&;(] ?) *pinwrap "
                          r"(?!--version)((?:[a-z]|--?[a-zA-Z]).*)", re.M)
SOME_DIGEST = "sha256:" + "0" * 64


def blocks(page):
    text = page.read_text()
    for match in FENCE.finditer(text):
        kind, body = match.groups()
        if page.suffix == ".scd" and body.startswith("["):
            kind = "ini"
        elif page.suffix == ".scd" and "\n# EXAMPLES\n" in text[:match.start()]:
            kind = "sh test"
        yield kind, body


def prose(page):
    return FENCE.sub("", page.read_text())


def execute(*argv, **options):
    return subprocess.run(argv, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, text=True, check=False, **options)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for link in re.findall(r"\]\((?!\w+:)([^)]+)\)", re.sub(r"`[^`]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{link} leads nowhere"


def flags(page):
    # What follows such a profile's name is not pinwrap's. A page may have a profile of its own.
    profiles = json.loads(execute("pinwrap", "list", "--json").stdout)["profiles"]
    started = [profile["name"] for profile in profiles if profile["command"]]
    started += re.findall(r"^command = (\w+)$", page.read_text(), re.M)
    spans = [span.replace("\n", " ") for span in re.findall(r"`([^`]+)`", prose(page))]
    code = "\n".join(spans + [body for _, body in blocks(page)]).replace("\\\n", " ")
    for line in COMMAND_LINE.findall(code):
        lexer = shlex.shlex(line.replace("\\|", "|"), posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        words = []
        for word in lexer:
            if word == "--" or (word and word[0] in lexer.punctuation_chars):
                break
            words.append(word)
        if words[0] in started:
            continue
        if words[0].startswith("-"):
            words.insert(0, "run")
        # With --help, the words are parsed and nothing is done. Prose may leave out a last value.
        if words[0] != "help":
            words = [words[0], "--help", *words[1:], "value"]
        result = execute("pinwrap", *words)
        if result.returncode != 0:
            yield f"pinwrap {line}\n{result.stdout}"


def save(body):
    named = re.match(r"# ([\w-]+\.ini)\n", body)
    file = Path(named[1] if named else "unnamed.ini")
    file.write_text(body.replace("sha256:…", SOME_DIGEST))
    return file


def policies(page):
    for body in (body for kind, body in blocks(page) if kind == "ini"):
        variables = {name: SOME_DIGEST if "DIGEST" in name else f"/nonexistent/{name}"
                     for name in re.findall(r"\$\{?(\w+)", body)}
        result = execute("pinwrap", "check", "--json", "-p", save(body), env=variables | os.environ)
        for fault in json.loads(result.stdout)["faults"]:
            # A page's policy names sources, and directories for its output, that are not here.
            lacks_directory = fault["hint"] == "make the directory that is to hold it"
            if fault["code"] != "source-unavailable" and not lacks_directory:
                yield f"line {fault['line']}: {fault['message']}, in:\n{body}"


def squeeze(text):
    return re.sub(" +", " ", text).strip()


def transcript(body):
    for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", body, re.M):
        result = execute("bash", "-c", command)
        output = result.stdout.replace(os.environ["HOME"], "/home/you")
        pattern = ".*".join(map(re.escape, squeeze(shown).split("…")))
        if not re.fullmatch(pattern, squeeze(output), re.S) or (result.returncode and not output):
            yield f"$ {command}\ngave status {result.returncode} and:\n{output}"


def examples(page):
    for kind, body in blocks(page):
        if kind == "ini":
            save(body)
        elif kind == "console test":
            yield from transcript(body)
        elif kind == "sh test":
            result = execute("bash", "-e", "-o", "pipefail", "-c", body)
            if result.returncode != 0:
                yield f"{body}gave status {result.returncode} and:\n{result.stdout}"


def main(name, *pages):
    check = {check.__name__: check for check in (links, flags, policies, examples)}[name]
    faults = [f"{page}: {fault}" for page in pages for fault in check(Path(page))]
    sys.exit("\n".join(faults) or None)


main(*sys.argv[1:])
