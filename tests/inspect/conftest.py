"""Each test has a home, a TMPDIR and a current directory of its own."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from pinwrap_inspect import PinwrapSandboxEnvironment
from support import sandbox_names


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture(autouse=True)
def surroundings(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("XDG_", "INSPECT_")):
            monkeypatch.delenv(name)
    for name in ("home", "tmp", "project"):
        (tmp_path / name).mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setattr(tempfile, "tempdir", None)
    monkeypatch.setenv("PATH", f"{os.environ['PINWRAP_BUILD']}:/usr/bin:/bin:/usr/sbin:/sbin")
    monkeypatch.chdir(tmp_path / "project")


@pytest.fixture
def image(surroundings):
    """A small image, with a project in /testbed."""
    path = Path("image").absolute()
    helpers = Path(__file__).parents[1] / "image.bash"
    subprocess.run(["bash", "-ec", 'source "$0"; make_image "$1"', helpers, path], check=True)
    (path / "testbed").mkdir()
    (path / "testbed/file").write_text("original")
    return path


@pytest.fixture
async def start(surroundings):
    """Starts a sample's sandbox, under the policy with this text, or with this config."""
    started = []

    async def start(policy=None, config=None):
        if policy is not None:
            config = str(Path("policy.ini").absolute())
            Path(config).write_text(policy)
        await PinwrapSandboxEnvironment.task_init("task", config)
        started.append(await PinwrapSandboxEnvironment.sample_init("task", config, {}))
        return started[-1]["default"]

    yield start
    for environments in started:
        await PinwrapSandboxEnvironment.sample_cleanup("task", None, environments, False)
    assert sandbox_names() == []
    assert os.listdir(os.environ["TMPDIR"]) == []
