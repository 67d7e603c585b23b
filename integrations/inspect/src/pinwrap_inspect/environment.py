"""Inspect's interface to a sandbox, and the life of a sample's."""

import logging
import os
import pwd
import shlex
from contextvars import ContextVar
from typing import Any, Literal, overload

from inspect_ai.util import (
    ExecResult,
    SandboxConnection,
    SandboxEnvironment,
    SandboxEnvironmentConfigType,
    SandboxEnvironmentLimits,
    SandboxUnavailableError,
    SandboxUserUnsupportedError,
    sandboxenv,
)

from . import cli, command, files, policy
from .config import PinwrapConfig
from .directory import SampleDirectory, list_directories, remove_leftover

logger = logging.getLogger(__name__)

# The samples of one configuration that sample_cleanup has not seen yet.
_unfinished: ContextVar[set[SampleDirectory]] = ContextVar("pinwrap_unfinished")


def _is_own_user(user: str) -> bool:
    try:
        return user == str(os.geteuid()) or pwd.getpwnam(user).pw_uid == os.geteuid()
    except KeyError:
        return False


@sandboxenv(name="pinwrap")
class PinwrapSandboxEnvironment(SandboxEnvironment):
    def __init__(self, directory: SampleDirectory, *, as_root: bool) -> None:
        super().__init__()
        self.directory = directory
        self.as_root = as_root

    def _require_own_user(self, user: str | None) -> None:
        if user is None or (user in ("root", "0") if self.as_root else _is_own_user(user)):
            return
        uid = 0 if self.as_root else os.geteuid()
        raise SandboxUserUnsupportedError(f"this sandbox has only the user {uid}, not {user!r}")

    @classmethod
    def config_deserialize(cls, config: dict[str, Any]) -> PinwrapConfig:
        return PinwrapConfig(**config)

    @classmethod
    async def task_init(cls, task_name: str, config: SandboxEnvironmentConfigType | None) -> None:
        """Removes leftovers, and finds a policy's faults before any sample runs."""
        cli.program()
        for path in list_directories():
            try:
                await remove_leftover(path, even_kept=False)
            except SandboxUnavailableError as error:
                logger.warning("%s", error)

        directory = SampleDirectory.create()
        try:
            options = (await policy.prepare(directory, PinwrapConfig.of(config))).options
            cli.log_notices((await cli.call("check", *options)).stderr)
            for place in await policy.shared_paths(directory, options):
                logger.warning("pinwrap: all samples share %s, and can write to it", place)
        finally:
            await directory.close(level=logging.DEBUG)
        _unfinished.set(set())

    @classmethod
    async def sample_init(
        cls, task_name: str, config: SandboxEnvironmentConfigType | None, metadata: dict[str, str]
    ) -> dict[str, SandboxEnvironment]:
        settings = PinwrapConfig.of(config)
        directory = SampleDirectory.create()
        try:
            plan = await policy.prepare(directory, settings)
            options = [f"--parent={os.getpid()}", *plan.options]
            if settings.working_dir:
                options.append(f"--directory={settings.working_dir}")
            started = await cli.call("start", directory.name, *options)
        except BaseException:
            await directory.close(level=logging.DEBUG)
            raise
        # task_init has shown the policy's warnings once.
        cli.log_notices(started.stderr, logging.INFO)
        _unfinished.get(set()).add(directory)
        return {"default": cls(directory, as_root=plan.as_root)}

    @classmethod
    async def sample_cleanup(
        cls,
        task_name: str,
        config: SandboxEnvironmentConfigType | None,
        environments: dict[str, SandboxEnvironment],
        interrupted: bool,
    ) -> None:
        for environment in environments.values():
            directory = environment.as_type(cls).directory
            _unfinished.get(set()).discard(directory)
            await directory.close()

    @classmethod
    async def task_cleanup(
        cls, task_name: str, config: SandboxEnvironmentConfigType | None, cleanup: bool
    ) -> None:
        unfinished = _unfinished.get(set())
        while unfinished:
            directory = unfinished.pop()
            try:
                await directory.close(keep=not cleanup)
            except SandboxUnavailableError as error:
                logger.warning("%s", error)
            if not cleanup:
                print(f"kept {directory.path}; to remove it: inspect sandbox cleanup pinwrap")

    @classmethod
    async def cli_cleanup(cls, id: str | None) -> None:
        paths = [path for path in list_directories() if id in (None, path.name)]
        removed = [path for path in paths if await remove_leftover(path, even_kept=True)]
        for path in removed:
            print(f"removed {path}")
        if id is not None and not removed:
            raise SystemExit(f"{id} is in use" if paths else f"nothing is left of {id}")

    async def exec(
        self,
        cmd: list[str],
        input: str | bytes | None = None,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        user: str | None = None,
        timeout: int | None = None,
        timeout_retry: bool = True,
        concurrency: bool = True,
    ) -> ExecResult[str]:
        self._require_own_user(user)
        limit = SandboxEnvironmentLimits.MAX_EXEC_OUTPUT_SIZE
        result = await command.run(
            self.directory, command.Command(cmd, limit, input, cwd, env, timeout, concurrency)
        )
        stdout, stderr = command.decode(result.stdout), command.decode(result.stderr)
        return ExecResult(result.success, result.returncode, stdout, stderr)

    async def write_file(
        self, file: str, contents: str | bytes, *, user: str | None = None
    ) -> None:
        self._require_own_user(user)
        data = contents.encode() if isinstance(contents, str) else contents
        await files.write(self.directory, file, data)

    @overload
    async def read_file(
        self, file: str, text: Literal[True] = True, *, user: str | None = None
    ) -> str: ...

    @overload
    async def read_file(
        self, file: str, text: Literal[False], *, user: str | None = None
    ) -> bytes: ...

    async def read_file(
        self, file: str, text: bool = True, *, user: str | None = None
    ) -> str | bytes:
        self._require_own_user(user)
        contents = await files.read(self.directory, file)
        return contents.decode() if text else contents

    async def connection(self, *, user: str | None = None) -> SandboxConnection:
        self._require_own_user(user)
        name = self.directory.name
        if not await cli.is_listed(name):
            raise ConnectionError(f"the sandbox {name} has ended")
        shell = shlex.join([cli.program(), "exec", name])
        return SandboxConnection(type="pinwrap", command=shell, container=name)

    def default_polling_interval(self) -> float:
        return 0.2
