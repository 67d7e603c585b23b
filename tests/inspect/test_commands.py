"""Commands and files, beyond Inspect's own checks."""

import os
import shlex
import subprocess

import anyio
import pytest
from inspect_ai.util import (
    OutputLimitExceededError,
    SandboxTimeoutError,
    SandboxUnavailableError,
    SandboxUserUnsupportedError,
)
from support import sandboxes

pytestmark = pytest.mark.anyio


async def until_running(count):
    with anyio.fail_after(60):
        while len(sandboxes()[0]["commands"]) != count:
            await anyio.sleep(0.05)


@pytest.mark.parametrize("status", [124, 125, 126, 127, 137])
async def test_a_status_that_pinwrap_also_uses_is_the_commands_own(status, start):
    sandbox = await start()
    result = await sandbox.exec(["sh", "-c", f"echo out; echo err >&2; exit {status}"], timeout=60)
    assert (result.returncode, result.stdout, result.stderr) == (status, "out\n", "err\n")
    assert not result.success


async def test_a_timeout_has_the_output_so_far_even_if_the_command_then_succeeds(start):
    sandbox = await start()
    with pytest.raises(SandboxTimeoutError) as raised:
        await sandbox.exec(["sh", "-c", "trap 'exit 0' TERM; echo far; sleep 60 & wait"], timeout=2)
    assert (raised.value.reason, raised.value.truncated_output) == ("command", "far\n")
    assert (await sandbox.exec(["true"])).success


async def test_a_limit_is_named_in_the_log_and_not_in_the_output(start, caplog):
    sandbox = await start("[limits]\nfile-size = 1K\n")
    result = await sandbox.exec(["sh", "-c", "printf own >&2; exec head -c 2K /dev/zero >big"])
    assert (result.success, result.stderr) == (False, "own")
    assert 'the limit "file-size"' in caplog.text


async def test_the_policys_memory_limit_ends_the_command_alone(start, caplog):
    sandbox = await start("[limits]\nmemory = 50M\n")
    result = await sandbox.exec(["python3", "-c", "import time; x = b'x' * 2**28; time.sleep(20)"])
    assert (result.returncode, result.stderr) == (137, "")
    assert 'the limit "memory"' in caplog.text
    assert (await sandbox.exec(["true"])).success


async def test_the_policys_output_limit_raises(start):
    sandbox = await start("[limits]\noutput = 1K\n")
    with pytest.raises(OutputLimitExceededError) as raised:
        await sandbox.exec(["yes"])
    assert raised.value.truncated_output == "y\n" * 512


async def test_a_warning_goes_to_the_log(start, caplog):
    sandbox = await start()
    result = await sandbox.exec(["sh", "-c", "echo own >&2", "sh", f"--pid={os.getpid()}"])
    assert (result.success, result.stderr) == (True, "own\n")
    assert "can't see the host's process" in caplog.text


async def test_a_missing_program_or_directory_is_a_result_without_hints(start, caplog):
    sandbox = await start()
    result = await sandbox.exec(["no such program"])
    assert (result.returncode, result.stderr) == (127, "no such program: command not found\n")
    assert "hint:" in caplog.text
    result = await sandbox.exec(["true"], cwd="missing")
    assert not result.success
    assert "/workspace/missing" in result.stderr and "hint" not in result.stderr


async def test_the_end_of_the_sandbox_is_not_the_commands_failure(start):
    sandbox = await start()

    async def stop():
        await until_running(1)
        await anyio.run_process(["pinwrap", "stop", sandbox.directory.name])

    async with anyio.create_task_group() as group:
        group.start_soon(stop)
        with pytest.raises(SandboxUnavailableError):
            await sandbox.exec(["sleep", "60"])
    with pytest.raises(SandboxUnavailableError, match="sandbox-unknown"):
        await sandbox.read_file("file")
    with pytest.raises(ConnectionError):
        await sandbox.connection()


async def test_the_policys_timeout_is_the_sandboxs_and_not_the_commands(start):
    sandbox = await start("[limits]\ntimeout = 2s\n")
    with pytest.raises(SandboxUnavailableError):
        await sandbox.exec(["sh", "-c", "trap 'exit 0' TERM; sleep 60 & wait"], timeout=30)


async def test_a_cancelled_command_ends_and_the_sandbox_lives_on(start):
    sandbox = await start()
    async with anyio.create_task_group() as group:
        group.start_soon(sandbox.exec, ["sleep", "600"])
        await until_running(1)
        group.cancel_scope.cancel()
    assert (await sandbox.exec(["pgrep", "sleep"])).returncode == 1


async def test_a_background_process_outlives_its_command(start):
    sandbox = await start()
    assert (await sandbox.exec(["sh", "-c", "sleep 600 &"], timeout=60)).success
    assert (await sandbox.exec(["pgrep", "-f", "sleep 600"])).success


@pytest.mark.parametrize(
    "name", ["-", "--help", "$(touch x)`touch y`;'\"", "a\nb", "-p/*/$HOME", "a: Is a directory"]
)
async def test_a_files_name_is_only_a_name(name, start):
    sandbox = await start()
    with pytest.raises(FileNotFoundError):
        await sandbox.read_file(name)
    await sandbox.write_file(name, "one\r\ntwo")
    assert await sandbox.read_file(name) == "one\r\ntwo"
    workspace = sandbox.directory.workspace
    assert [path for path in workspace.rglob("*") if path.is_file()] == [workspace / name]


async def test_files_are_those_that_the_sandbox_sees(start, tmp_path):
    sandbox = await start()
    outside = tmp_path / "outside"
    outside.write_text("the host's")
    assert (await sandbox.exec(["ln", "-s", str(outside), "link"])).success
    with pytest.raises(FileNotFoundError):
        await sandbox.read_file("link")
    await sandbox.write_file("link", "changed")
    assert await sandbox.read_file(str(outside)) == "changed"
    assert outside.read_text() == "the host's"
    with pytest.raises(PermissionError):
        await sandbox.write_file("/etc/new/file", "")
    with pytest.raises(OutputLimitExceededError):
        await sandbox.read_file("/dev/zero")


async def test_only_the_evaluations_own_user_is_accepted(start):
    sandbox = await start()
    name = (await sandbox.exec(["id", "-un"], user=str(os.geteuid()))).stdout.strip()
    assert (await sandbox.exec(["true"], user=name)).success
    with pytest.raises(SandboxUserUnsupportedError):
        await sandbox.write_file("file", "", user=str(os.geteuid() + 1))


async def test_the_connection_opens_a_shell_in_the_sandbox(start):
    sandbox = await start()
    await sandbox.write_file("/tmp/note", "inside")
    command = shlex.split((await sandbox.connection()).command)
    assert subprocess.check_output(command, input=b"cat /tmp/note") == b"inside"
