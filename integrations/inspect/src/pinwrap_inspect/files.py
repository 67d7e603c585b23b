"""Reads and writes files by commands in the sandbox, so with its view and its rights.

No shell takes part.
"""

import errno
import os
import posixpath

from inspect_ai.util import OutputLimitExceededError, SandboxEnvironmentLimits

from . import command
from .directory import SampleDirectory

# The system's own programs, whatever the policy puts on PATH, with messages that can be parsed.
ENVIRONMENT = {"PATH": "/usr/bin:/bin", "LC_ALL": "C"}
# A FIFO in a file's place would block for ever.
TIMEOUT = 180
MESSAGE_SIZE = 65536
BLOCK_SIZE = 65536
DD = ["dd", f"bs={BLOCK_SIZE}", "status=none"]


def _operand(file: str) -> str:
    """So that no name is taken for an option, or for standard input."""
    return posixpath.join(".", file)


def _error(file: str, message: str) -> OSError:
    for number in errno.errorcode:
        if message.endswith(f": {os.strerror(number)}"):
            # Inspect tells the model of a PermissionError; a plain OSError ends the sample.
            # The emulated root gets ENXIO from a hidden file.
            kind = PermissionError if number in (errno.EROFS, errno.ENXIO) else OSError
            return kind(number, os.strerror(number), file)
    return OSError(f"{file}: {message}")


async def _run(
    directory: SampleDirectory, file: str, argv: list[str], input: bytes = b"", size: int = 0
) -> bytes:
    result = await command.run(
        directory,
        command.Command(argv, size + MESSAGE_SIZE, input, env=ENVIRONMENT, timeout=TIMEOUT),
    )
    if not result.success:
        message = command.decode(result.stderr).strip()
        raise _error(file, message or f"{argv[0]} ended with {result.returncode}")
    return result.stdout


async def read(directory: SampleDirectory, file: str) -> bytes:
    limit = SandboxEnvironmentLimits.MAX_READ_FILE_SIZE
    # Not head: BusyBox's calls every failure to read an I/O error.
    blocks = limit // BLOCK_SIZE + 1
    argv = [*DD, f"if={_operand(file)}", "iflag=fullblock", f"count={blocks}"]
    contents = await _run(directory, file, argv, size=blocks * BLOCK_SIZE)
    if len(contents) > limit:
        raise OutputLimitExceededError(SandboxEnvironmentLimits.MAX_READ_FILE_SIZE_STR, None)
    return contents


async def write(directory: SampleDirectory, file: str, contents: bytes) -> None:
    argv = [*DD, f"of={_operand(file)}"]
    try:
        await _run(directory, file, argv, contents)
    except FileNotFoundError:
        await _run(directory, file, ["mkdir", "-p", posixpath.dirname(_operand(file))])
        await _run(directory, file, argv, contents)
