"""One command through `pinwrap exec`. Its report says how it ended; the exit status can't."""

import errno
import json
import os
import re
import signal
import uuid
from dataclasses import dataclass
from typing import TypedDict

from inspect_ai.util import (
    ExecResult,
    OutputLimitExceededError,
    SandboxTimeoutError,
    SandboxUnavailableError,
    subprocess,
)

from . import cli
from .directory import SampleDirectory

SIGNAL_BASE = 128
CANNOT_EXECUTE = 126
NOT_FOUND = 127

# pinwrap shares standard error with the command. It warns before the command starts, and says
# why it could not start one.
WARNINGS = re.compile(rb"(?:pinwrap: warning: .*\n)*")
EXEC_FAILURE = re.compile(rb"pinwrap: (?P<cause>.*\n)(?P<hint>(?:  .*\n)*)")


class Fault(TypedDict):
    code: str
    message: str


class Report(TypedDict):
    """The fields of report.schema.json that are used here."""

    exit_code: int | None
    signal: int | None
    limit: str | None
    caveats: list[str]
    error: Fault | None


@dataclass(frozen=True)
class Command:
    argv: list[str]
    output_limit: int
    input: str | bytes | None = None
    cwd: str | None = None
    env: dict[str, str] | None = None
    timeout: int | None = None
    concurrency: bool = True

    def options(self) -> list[str]:
        options = []
        if self.cwd:
            options.append(f"--directory={self.cwd}")
        if self.timeout is not None:
            options.append(f"--timeout={max(1, round(self.timeout * 1000))}ms")
        for name, value in (self.env or {}).items():
            if not name or "=" in name:
                raise ValueError(f"{name!r} can't be the name of a variable")
            options.append(f"--env={name}={value}")
        return options


def decode(output: bytes) -> str:
    return output.decode(errors="replace")


async def run(directory: SampleDirectory, command: Command) -> ExecResult[bytes]:
    """Raises what Inspect expects for a timeout, and for a failure that is pinwrap's."""
    if not command.argv:
        raise ValueError("the command is empty")
    report, result = await _exec(directory, command)
    if fault := report["error"]:
        if fault["code"] != "target-invalid":
            raise SandboxUnavailableError(f"{fault['message']} [{fault['code']}]")
        # The caller's own mistake, a bad cwd, which Docker's provider reports like this too.
        return ExecResult(False, CANNOT_EXECUTE, b"", f"{fault['message']}\n".encode())
    if "sandbox-ended" in report["caveats"]:
        raise SandboxUnavailableError("the sandbox ended while the command ran")

    stderr = _without_notices(report, result)
    if report["limit"] == "timeout":
        output = decode(result.stdout + stderr)
        message = f"Command timed out after {command.timeout} seconds"
        raise SandboxTimeoutError(message, output, reason="command")
    if report["limit"] == "output":
        raise OutputLimitExceededError("the policy", decode(result.stdout + stderr))
    returncode = _returncode(report)
    return ExecResult(returncode == 0, returncode, result.stdout, stderr)


async def _exec(directory: SampleDirectory, command: Command) -> tuple[Report, ExecResult[bytes]]:
    path = directory.path / f"{uuid.uuid4()}.json"
    options = [f"--report={path}", *command.options()]
    try:
        result = await subprocess(
            [cli.program(), "exec", *options, directory.name, "--", *command.argv],
            text=False,
            input=command.input,
            output_limit=command.output_limit,
            concurrency=command.concurrency,
        )
        if not path.exists():
            raise SandboxUnavailableError(
                f"pinwrap exec ended with {result.returncode} and no report: "
                + decode(result.stderr).strip()
            )
        return json.loads(path.read_bytes()), result
    finally:
        path.unlink(missing_ok=True)


def _returncode(report: Report) -> int:
    if report["signal"]:
        return SIGNAL_BASE + report["signal"]
    # A command that has reached a limit did not succeed, whatever it says.
    return report["exit_code"] or (SIGNAL_BASE + signal.SIGKILL if report["limit"] else 0)


def _without_notices(report: Report, result: ExecResult[bytes]) -> bytes:
    """The command's own standard error. The rest goes to the log."""
    warnings = WARNINGS.match(result.stderr)
    notices = warnings[0] if warnings else b""
    stderr = result.stderr.removeprefix(notices)
    if limit := report["limit"]:
        notice = f'pinwrap: the limit "{limit}" ended the command [limit-exceeded]\n'.encode()
        stderr = stderr.removesuffix(notice)
        notices += b"" if limit == "timeout" else notice

    failure = EXEC_FAILURE.fullmatch(stderr)
    if failure and report["exit_code"] in (CANNOT_EXECUTE, NOT_FOUND) and not result.stdout:
        # The cause stays, as a shell would give it. A hint tells of the host.
        notices += stderr if failure["hint"] else b""
        stderr = failure["cause"]
        if decode(stderr).endswith(f": {os.strerror(errno.EACCES)}\n"):
            raise PermissionError(decode(stderr).strip())
    cli.log_notices(decode(notices))
    return stderr
