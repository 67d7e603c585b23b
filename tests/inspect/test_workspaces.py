"""What a sample gets as its workspace, and what becomes of it."""

import os
from pathlib import Path

import pytest
from inspect_ai.util import SandboxUnavailableError
from pinwrap_inspect import PinwrapSandboxEnvironment
from support import directory_names, sandbox_names

pytestmark = pytest.mark.anyio


@pytest.fixture
def template():
    Path("template").mkdir()
    Path("template/file").write_text("original")
    return Path("template")


@pytest.mark.parametrize(
    "policy",
    [
        None,
        "[policy]\nbase = system\n",
        "[policy]\ninclude = default\n",
        "[policy]\ninclude = system\ninclude = agent\n",
    ],
)
async def test_each_sample_has_an_empty_workspace_of_its_own(policy, start, caplog):
    Path("answers").touch()
    one, other = await start(policy), await start(policy)
    for path in ("file", "/tmp/file", f"{os.environ['HOME']}/file"):
        await one.write_file(path, "one's")
        with pytest.raises(FileNotFoundError):
            await other.read_file(path)
    assert (await one.exec(["sh", "-c", "pwd; ls"])).stdout == "/workspace\nfile\n"
    assert caplog.text == ""


@pytest.mark.parametrize("more", ["", "mode = rw", "mode = overlay", "[policy]\nbase = system"])
async def test_each_sample_has_a_copy_of_a_named_workspace(more, start, template, caplog):
    policy = f"[workspace]\npath = template\n{more}\n"
    one, other = await start(policy), await start(policy)
    await one.write_file("file", "changed")
    assert await one.read_file("file") == "changed"
    assert await other.read_file("file") == (template / "file").read_text() == "original"
    assert caplog.text == ""


@pytest.mark.parametrize(
    ("policy", "path"),
    [
        ("[workspace]\npath = template\nfreeze = no\n", "file"),
        ("[mount data]\nsource = template\ntarget = /data\nmode = rw\n", "/data/file"),
        ("[home]\nkeep = kept\n", "~/file"),
    ],
)
async def test_what_a_policy_shares_is_named(policy, path, start, template, caplog):
    one, other = await start(policy), await start(policy)
    await one.write_file(os.path.expanduser(path), "changed")
    assert await other.read_file(os.path.expanduser(path)) == "changed"
    assert "all samples share" in caplog.text


async def test_a_faulty_policy_is_refused_with_its_line(start):
    with pytest.raises(SandboxUnavailableError, match=r"policy\.ini:2.*\[source-"):
        await start("[mounts]\nro = missing\n")


async def test_a_sample_that_cannot_start_leaves_nothing():
    with pytest.raises(SandboxUnavailableError, match="missing.ini"):
        await PinwrapSandboxEnvironment.sample_init("task", "missing.ini", {})
    assert directory_names() == []


async def test_a_missing_pinwrap_is_named(monkeypatch):
    monkeypatch.setenv("PATH", "/nonexistent")
    with pytest.raises(SandboxUnavailableError, match="not on PATH"):
        await PinwrapSandboxEnvironment.task_init("task", None)


async def test_a_closed_and_deep_workspace_is_removed_but_not_what_it_links_to(template):
    environments = await PinwrapSandboxEnvironment.sample_init("task", None, {})
    script = 'ln -s "$1" link && mkdir -p "$2" && chmod 0 d/d d .'
    template.chmod(0o500)
    try:
        argv = ["sh", "-c", script, "sh", str(template.absolute()), "d/" * 1500]
        assert (await environments["default"].exec(argv)).success
    finally:
        await PinwrapSandboxEnvironment.sample_cleanup("task", None, environments, False)
    assert directory_names() == []
    assert (template.stat().st_mode & 0o777, os.listdir(template)) == (0o500, ["file"])


async def test_cleanup_spares_a_running_sample_and_what_is_not_a_samples(start, template):
    sandbox = await start()
    name = sandbox.directory.name
    link = Path(os.environ["TMPDIR"], "pinwrap-inspect-0123456789ab")
    link.symlink_to(template.absolute())
    await PinwrapSandboxEnvironment.cli_cleanup(None)
    with pytest.raises(SystemExit, match="in use"):
        await PinwrapSandboxEnvironment.cli_cleanup(name)
    link.unlink()
    assert sandbox_names() == directory_names() == [name]
    assert os.listdir(template) == ["file"]
