"""Calls to pinwrap's command line, other than `exec`."""

import json
import logging
import shutil
from typing import Any

from inspect_ai.util import ExecResult, SandboxUnavailableError, subprocess

logger = logging.getLogger(__name__)


def program() -> str:
    path = shutil.which("pinwrap")
    if path is None:
        raise SandboxUnavailableError("pinwrap is not on PATH; install it, or add its directory")
    return path


async def attempt(*arguments: str) -> ExecResult[str]:
    # Not throttled: a sandbox's end must not queue behind other samples' commands.
    return await subprocess([program(), *arguments], concurrency=False)


async def call(*arguments: str) -> ExecResult[str]:
    result = await attempt(*arguments)
    if not result.success:
        raise SandboxUnavailableError(
            result.stderr.strip() or f"pinwrap {arguments[0]} ended with {result.returncode}"
        )
    return result


async def query(command: str, *arguments: str) -> Any:
    return json.loads((await call(command, "--json", *arguments)).stdout)


async def is_listed(name: str) -> bool:
    return any(sandbox["name"] == name for sandbox in await query("ps"))


def log_notices(text: str, level: int = logging.WARNING) -> None:
    """What pinwrap says is for whoever runs the evaluation, not for the model."""
    if text.strip():
        logger.log(level, "%s", text.strip())
