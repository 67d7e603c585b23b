"""A sample's directory on the host. It has the name of the sample's sandbox.

The evaluation holds a lock on it, which the kernel drops however that process ends. So a
directory that can be locked is a leftover.
"""

import fcntl
import logging
import os
import secrets
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import anyio
from inspect_ai.util import SandboxUnavailableError, subprocess

from . import cli

PREFIX = "pinwrap-inspect-"
RANDOM_BYTES = 6


def _parent() -> Path:
    # pinwrap refuses a source or a report whose path has a link.
    return Path(tempfile.gettempdir()).resolve()


def list_directories() -> list[Path]:
    return sorted(_parent().glob(PREFIX + "[0-9a-f]" * 2 * RANDOM_BYTES))


@dataclass(frozen=True)
class SampleDirectory:
    path: Path
    lock: int

    @classmethod
    def claim(cls, path: Path) -> Self | None:
        """None if it is in use, gone, or not a directory of this user's."""
        try:
            lock = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return None
        claimed = None
        try:
            if os.fstat(lock).st_uid == os.geteuid():
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                # Whoever held the lock before may have removed it.
                if os.path.samestat(os.fstat(lock), path.lstat()):
                    claimed = cls(path, lock)
        except (BlockingIOError, FileNotFoundError):
            pass
        finally:
            if claimed is None:
                os.close(lock)
        return claimed

    @classmethod
    def create(cls) -> Self:
        # Until it is locked, another evaluation may take it for a leftover.
        for _ in range(10):
            path = _parent() / (PREFIX + secrets.token_hex(RANDOM_BYTES))
            path.mkdir(mode=0o700)
            if directory := cls.claim(path):
                return directory
        raise SandboxUnavailableError(f"can't lock a directory in {_parent()}; set TMPDIR")

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def workspace(self) -> Path:
        return self.path / "workspace"

    @property
    def keep_marker(self) -> Path:
        return self.path / "keep"

    def release(self) -> None:
        os.close(self.lock)

    async def close(self, *, keep: bool = False, level: int = logging.WARNING) -> None:
        """Stops the sandbox, if it runs, and logs its last words. Then removes the directory."""
        with anyio.CancelScope(shield=True):
            try:
                await self._stop(level)
                if keep:
                    self.keep_marker.touch()
                else:
                    await self._remove()
            finally:
                self.release()

    async def _stop(self, level: int) -> None:
        result = await cli.attempt("stop", self.name)
        if not result.success and await cli.is_listed(self.name):
            raise SandboxUnavailableError(f"can't stop {self.name}: {result.stderr.strip()}")
        cli.log_notices(result.stderr, level)

    async def _remove(self) -> None:
        # Unlike shutil.rmtree, these cope with a tree of any depth. Neither follows a link.
        remove = ["rm", "-rf", str(self.path)]
        if (await subprocess(remove, concurrency=False)).success:
            return
        await subprocess(["chmod", "-R", "u+rwX", str(self.path)], concurrency=False)
        result = await subprocess(remove, concurrency=False)
        if not result.success:
            raise SandboxUnavailableError(f"can't remove {self.path}: {result.stderr.strip()}")


async def remove_leftover(path: Path, *, even_kept: bool) -> bool:
    directory = SampleDirectory.claim(path)
    if directory is None:
        return False
    if directory.keep_marker.exists() and not even_kept:
        directory.release()
        return False
    await directory.close(level=logging.DEBUG)
    return True
