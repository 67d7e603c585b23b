"""Samples in an image, and as the emulated root."""

import json
import os
from pathlib import Path

import pytest
from inspect_ai.util import SandboxUnavailableError, SandboxUserUnsupportedError
from pinwrap_inspect import PinwrapConfig
from pydantic import ValidationError

pytestmark = pytest.mark.anyio


async def shell(sandbox, script, **options):
    result = await sandbox.exec(["sh", "-c", script], **options)
    assert result.success, result.stderr
    return result.stdout.split()


@pytest.fixture
def bundle(image):
    Path("bundle").mkdir()
    image.rename("bundle/rootfs")
    process = {"cwd": "/testbed", "env": ["FROM=bundle", "PATH=/opt:/bin"]}
    Path("bundle/config.json").write_text(json.dumps({"process": process}))
    return "bundle"


async def test_each_sample_is_root_in_a_layer_of_its_own(start, image, caplog):
    one, other = await start(config="image"), await start(config="image")
    assert await shell(one, "id -u; pwd; cat /etc/os-release") == ["0", "/root", "ID=test"]
    await one.write_file("/testbed/file", "changed")
    await one.write_file("/usr/share/new/file", b"\0\xff")
    assert await one.read_file("/testbed/file") == "changed"
    assert await one.read_file("/usr/share/new/file", text=False) == b"\0\xff"
    assert await other.read_file("/testbed/file") == "original"
    assert (image / "testbed/file").read_text() == "original"
    assert not (image / "usr/share").exists()
    assert caplog.text == ""


@pytest.mark.parametrize("policy", ["", "[policy]\ninclude = agent\n", "[policy]\nbase = system\n"])
async def test_a_bundle_gives_the_directory_and_the_environment(policy, start, bundle):
    Path("answers").touch()
    sandbox = await start(f"{policy}[system]\nroot = {bundle}\n")
    assert await shell(sandbox, "pwd; echo $FROM; ls") == ["/testbed", "bundle", "file"]
    assert await sandbox.read_file("file") == "original"
    with pytest.raises(FileNotFoundError):
        await sandbox.read_file(str(Path("answers").absolute()))


async def test_relative_paths_start_at_the_working_directory(start, bundle):
    sandbox = await start(config=PinwrapConfig(root=bundle, working_dir="/opt"))
    await sandbox.write_file("sub/note", "here")
    assert await shell(sandbox, "pwd; cat note", cwd="sub") == ["/opt/sub", "here"]
    assert await sandbox.read_file("../testbed/file") == "original"


async def test_a_link_leads_into_the_image_and_not_to_the_host(start, image):
    outside = Path("outside").absolute()
    outside.write_text("the host's")
    (image / "link").symlink_to(outside)
    sandbox = await start(config="image")
    with pytest.raises(FileNotFoundError):
        await sandbox.read_file("/link")
    await sandbox.write_file(str(outside), "inside")
    await sandbox.write_file("/link", "changed")
    assert await sandbox.read_file(str(outside)) == "changed"
    assert outside.read_text() == "the host's"


@pytest.mark.parametrize(
    ("policy", "fields", "is_root"),
    [
        ("", {"root": "image"}, True),
        ("", {"root": "image", "user": "self"}, False),
        ("", {"user": "root"}, True),
        ("[system]\nuser = self\n", {"root": "image"}, False),
        ("[system]\nuser = self\n", {"root": "image", "user": "root"}, True),
        ("[system]\nroot = image\n", {}, False),
        ("[system]\nroot = image\nuser = ROOT\n", {}, True),
    ],
)
async def test_the_sandboxs_one_user_is_the_one_accepted(policy, fields, is_root, start, image):
    Path("user.ini").write_text(policy)
    sandbox = await start(config=PinwrapConfig(policy="user.ini", **fields))
    uid, refused = ("0", str(os.geteuid())) if is_root else (str(os.geteuid()), "root")
    name, found = await shell(sandbox, "id -un; id -u", user=uid)
    assert found == uid
    await sandbox.write_file("note", "mine", user=name)
    assert await sandbox.read_file("note", user=name) == "mine"
    for user in (refused, "service"):
        with pytest.raises(SandboxUserUnsupportedError):
            await sandbox.exec(["true"], user=user)


@pytest.mark.parametrize(
    ("workspace", "expected"),
    [
        ("target = /work", ["/work"]),
        ("path = template\ntarget = /work", ["/work", "note"]),
        ("path = image/testbed\ntarget = /testbed", ["/testbed", "file"]),
    ],
)
async def test_a_workspace_that_is_asked_for_is_private(workspace, expected, start, image, caplog):
    Path("template").mkdir()
    Path("template/note").touch()
    policy = f"[system]\nroot = image\nuser = root\n[workspace]\n{workspace}\n"
    one, other = await start(policy), await start(policy)
    await one.write_file("new", "one's")
    assert await shell(other, "pwd; ls") == expected
    assert caplog.text == ""


async def test_what_the_policy_keeps_from_root_is_a_permission_error(start, image):
    sandbox = await start(
        "[system]\nroot = image\nuser = root\nmode = ro\n[mounts]\nhide = /testbed/file\n"
    )
    assert await sandbox.read_file("/etc/os-release") == "ID=test\n"
    with pytest.raises(PermissionError):
        await sandbox.read_file("/testbed/file")
    with pytest.raises(PermissionError):
        await sandbox.write_file("/testbed/new", "")


async def test_an_image_that_all_can_write_to_is_named(start, image, caplog):
    await start("[system]\nroot = image\nmode = rw\n")
    assert "all samples share / " in caplog.text


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"root": "debian:12"}, "source-unavailable"),
        ({"root": "image/testbed"}, "source-type"),
        ({"root": "image", "working_dir": "/missing"}, "target-invalid"),
    ],
)
async def test_a_faulty_config_is_refused(fields, code, start, image):
    with pytest.raises(SandboxUnavailableError, match=code):
        await start(config=PinwrapConfig(**fields))


@pytest.mark.parametrize("fields", [{"root": ""}, {"image": "debian"}, {"user": "nobody"}])
def test_a_config_that_would_be_ignored_is_refused(fields):
    with pytest.raises(ValidationError):
        PinwrapConfig(**fields)
