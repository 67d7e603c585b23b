"""Inspect's own checks of a sandbox type."""

import re
from pathlib import Path

import pytest
from inspect_ai.util import SandboxUserUnsupportedError
from inspect_ai.util._sandbox import self_check
from pinwrap_inspect import PinwrapConfig

pytestmark = pytest.mark.anyio

NEED_A_SECOND_USER = {"test_exec_as_user", "test_read_file_as_user", "test_write_file_as_user"}
NEED_MODES = {
    "test_read_file_not_allowed",
    "test_write_binary_file_without_permissions",
    "test_write_text_file_without_permissions",
}


@pytest.mark.parametrize("name", sorted(set(self_check.__all__) - NEED_A_SECOND_USER))
async def test_the_check_passes(name, start):
    await getattr(self_check, name)(await start())


@pytest.mark.parametrize("name", sorted(NEED_A_SECOND_USER))
async def test_the_check_fails_for_want_of_a_second_user(name, start):
    sandbox = await start()
    # Root is refused; or, if the tests run as root, it can't add a user.
    with pytest.raises(
        (SandboxUserUnsupportedError, AssertionError), match="not 'root'|Failed to add user"
    ):
        await getattr(self_check, name)(sandbox)


def test_the_manual_lists_just_the_checks_that_fail():
    manual = Path(__file__).parents[2] / "integrations/inspect/README.md"
    assert set(re.findall(r"`(test_\w+)`", manual.read_text())) == NEED_A_SECOND_USER


@pytest.mark.parametrize("name", sorted(set(self_check.__all__) - NEED_A_SECOND_USER))
async def test_the_check_passes_in_an_image(name, start, image):
    check = getattr(self_check, name)
    await check(await start(config=PinwrapConfig(root="image", user="self")))
    if name in NEED_MODES:
        with pytest.raises(AssertionError, match="no exception was raised"):
            await check(await start(config="image"))
    else:
        await check(await start(config="image"))
