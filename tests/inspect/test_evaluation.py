"""Whole evaluations through Inspect's command line, which finds the package by itself."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import anyio
import pytest
from inspect_ai.log import read_eval_log
from pinwrap_inspect import PinwrapConfig, PinwrapSandboxEnvironment
from support import directory_names, eventually, sandbox_names

INSPECT = [sys.executable, "-m", "inspect_ai._cli.main"]
EVAL = [*INSPECT, "eval", "--display=plain", "--max-samples=8", "--max-subprocesses=8"]


@pytest.fixture(autouse=True)
def task_file(surroundings):
    shutil.copy(Path(__file__).with_name("mock_task.py"), ".")


def evaluate(task, *options, file="mock_task.py"):
    shutil.rmtree("logs", ignore_errors=True)
    subprocess.run([*EVAL, f"{file}@{task}", *options], check=True, timeout=300)
    (path,) = Path("logs").iterdir()
    log = read_eval_log(path)
    assert log.status == "success", log.error
    assert log.results.scores[0].metrics["accuracy"].value == 1
    return log


def sleepers(marker):
    found = subprocess.run(["pgrep", "-xf", f"sleep {marker}"], capture_output=True, text=True)
    return len(found.stdout.split())


def interrupt(number):
    """Sends a signal to an evaluation whose eight samples each have processes running."""
    marker = f"600.{os.getpid()}"
    command = f"command=setsid sleep {marker} & sleep {marker}"
    with subprocess.Popen([*EVAL, "mock_task.py@shell", "-T", command]) as evaluation:
        try:
            eventually(lambda: evaluation.poll() is not None or sleepers(marker) == 16)
            assert len(sandbox_names()) == len(directory_names()) == 8
            evaluation.send_signal(number)
            evaluation.wait(120)
        finally:
            evaluation.kill()
    return marker


def test_sixteen_samples_run_bash_eight_at_a_time_under_a_policy():
    Path("policy.ini").write_text("[env]\nset = FROM=the policy\n")
    command = "command=cat note-* log; printenv FROM"
    log = evaluate("shell", "--sandbox=pinwrap:policy.ini", "-T", "samples=16", "-T", command)
    answers = {sample.output.completion for sample in log.samples}
    assert answers == {f"<{number}>set up\nthe policy\n" for number in range(16)}
    assert sandbox_names() == directory_names() == []


def test_the_task_and_each_sample_name_an_image_beside_the_tasks_file(image):
    # Inspect's tool and its setup scripts call bash.
    (image / "usr/bin/bash").write_text('#!/bin/sh\n[ "$1" != --login ] || shift\nexec sh "$@"\n')
    (image / "usr/bin/bash").chmod(0o755)
    for name in ("one", "two"):
        shutil.copytree(image, f"task/{name}", symlinks=True)
        Path(f"task/{name}/etc/os-release").write_text(f"ID={name}\n")
    shutil.move("mock_task.py", "task")
    log = evaluate("images", file="task/mock_task.py")
    expected = PinwrapConfig(root="task/two", working_dir="/testbed")
    assert log.samples[2].sandbox.config == expected
    assert sandbox_names() == directory_names() == []


def test_after_int_nothing_is_left():
    marker = interrupt(signal.SIGINT)
    assert sandbox_names() == directory_names() == []
    assert sleepers(marker) == 0


def test_after_kill_no_sandbox_is_left_and_the_next_evaluation_removes_the_directories():
    marker = interrupt(signal.SIGKILL)
    eventually(lambda: sandbox_names() == [] and sleepers(marker) == 0)
    assert len(directory_names()) == 8
    # This tool runs through a server that Inspect installs in the sandbox.
    evaluate("editor")
    assert sandbox_names() == directory_names() == []


def test_workspaces_that_were_kept_stay_until_they_are_cleaned_up():
    evaluate("shell", "--no-sandbox-cleanup")
    assert sandbox_names() == []
    anyio.run(PinwrapSandboxEnvironment.task_init, "next", None)
    kept = directory_names()
    assert len(kept) == 8
    assert Path(os.environ["TMPDIR"], kept[0], "workspace/log").read_text() == "set up\n"

    anyio.run(PinwrapSandboxEnvironment.cli_cleanup, kept[0])
    assert directory_names() == kept[1:]
    subprocess.run([*INSPECT, "sandbox", "cleanup", "pinwrap"], check=True, timeout=300)
    assert directory_names() == []
