"""Kills and races the processes of named sandboxes, at moments that step through each command.

As a subreaper, this inherits whatever they leave, and ends only when all of that has.
"""

import ctypes
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36
STEPS = 12
START = ["start", "box", "--parent", str(os.getpid())]


def spawn(*arguments):
    command = ["pinwrap", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)


def pinwrap(*arguments):
    process = spawn(*arguments)
    output = process.communicate()[0]
    assert process.returncode == 0, (arguments, output)
    return output


def duration(*arguments):
    began = time.monotonic()
    pinwrap(*arguments)
    return time.monotonic() - began


def children(pid):
    try:
        return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    except OSError:
        return []


def kill(pid, generations):
    """Kills the process, or the first of its descendants in that generation."""
    for _ in range(generations):
        pid = next(iter(children(pid)), None)
        if not pid:
            return
    try:
        os.kill(pid, signal.SIGKILL)
    except ProcessLookupError:
        pass


def settle():
    spawn("stop", "box").communicate()
    try:
        while True:
            os.wait()
    except ChildProcessError:
        pass
    assert json.loads(pinwrap("ps", "--json")) == []


def owner():
    return json.loads(pinwrap("ps", "--json"))[0]["pid"]


def kills():
    start = [*START, "--draft", "fix"]
    commands = {"start": start, "exec": ["exec", "box", "true"], "stop": ["stop", "box"]}
    durations = {name: duration(*command) for name, command in commands.items()}
    pinwrap("run", "--draft", "fix", "sh", "-c", "echo kept >file")
    settle()
    for name, command in commands.items():
        # Below the client of start lie the owner, bwrap and the init.
        for generations in 0, 1, 3:
            for step in range(STEPS):
                if name != "start":
                    pinwrap(*start)
                top = owner() if name != "start" and generations else None
                client = spawn(*command)
                time.sleep(durations[name] * step / (STEPS - 2))
                kill(top or client.pid, generations - bool(top))
                client.communicate()
                settle()
    pinwrap("apply", "fix")
    assert Path("file").read_text() == "kept\n"


def starts():
    for _ in range(STEPS):
        rivals = [spawn(*START) for _ in range(8)]
        outputs = [rival.communicate()[0] for rival in rivals]
        assert sorted(rival.returncode for rival in rivals) == [0] + [1] * 7, outputs
        assert sum(b"[sandbox-exists]" in output for output in outputs) == 7, outputs
        assert pinwrap("exec", "box", "echo", "alive") == b"alive\n"
        settle()


def stops():
    for step in range(3 * STEPS):
        pinwrap(*START, "--set", "limits.grace=1s")
        clients = [spawn("exec", "box", "sleep", "100") for _ in range(step % 4)]
        stoppers = [spawn("stop", "box") for _ in range(2)]
        clients += [spawn("exec", "box", "sleep", "100") for _ in range(2)]
        for client in clients:
            output = client.communicate()[0]
            refused = client.returncode == 125 and b"[sandbox-unknown]" in output
            assert refused or client.returncode in (137, 143), (client.returncode, output)
        outputs = [stopper.communicate()[0] for stopper in stoppers]
        assert any(stopper.returncode == 0 for stopper in stoppers), outputs
        settle()


assert ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
{"kills": kills, "starts": starts, "stops": stops}[sys.argv[1]]()
