"""The options that give a sample a place of its own to work in, under the user's policy.

What is added is a layer before that policy, so the policy has the last word.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from . import cli
from .config import PinwrapConfig
from .directory import SampleDirectory

# Every layer sets the path. Without it the workspace could be the evaluation's own directory.
WORKSPACE = "[workspace]\npath = ./workspace\n"
EMPTY_WORKSPACE = WORKSPACE + "target = /workspace\n"
NO_WORKSPACE = "[workspace]\npath =\n"
AS_ROOT = "[system]\nuser = root\n"


class Rule(TypedDict):
    value: str
    file: str | None


@dataclass(frozen=True)
class Plan:
    options: list[str]
    """For `start`, `check` and `explain`."""
    as_root: bool


async def prepare(directory: SampleDirectory, config: PinwrapConfig) -> Plan:
    """Makes the workspace and the layer."""
    layer = directory.path / "workspace.ini"
    options = ["--no-project", f"--policy={layer}"]
    user = AS_ROOT if config.root else ""
    directory.workspace.mkdir()
    layer.write_text(user + EMPTY_WORKSPACE)
    if config == PinwrapConfig():
        return Plan(options, as_root=False)

    if config.policy is not None:
        options.append(f"--policy={config.policy}")
    if config.root is not None:
        options.append(f"--root={config.root}")
    if config.user is not None:
        options.append(f"--set=system.user={config.user}")
    explained = await cli.query("explain", *options)
    rules = {f"{rule['section']}.{rule['key']}": rule for rule in explained["policy"]}
    layer.write_text(user + _workspace(rules, str(layer)))
    return Plan(options, as_root=_value(rules, "system.user") == "root")


def _value(rules: dict[str, Rule], key: str) -> str | None:
    return rules[key]["value"] if key in rules else None


def _workspace(rules: dict[str, Rule], layer: str) -> str:
    root, path = _value(rules, "system.root"), _value(rules, "workspace.path")
    if path is None:
        return NO_WORKSPACE
    if rules["workspace.path"]["file"] == layer:
        # A workspace would take the place of the image's own working directory.
        is_unwanted = root and rules["workspace.target"]["file"] == layer
        return NO_WORKSPACE if is_unwanted else EMPTY_WORKSPACE
    if _value(rules, "workspace.mode") not in (None, "rw"):
        return WORKSPACE
    # A part of the image is read-only even as a copy.
    is_in_image = root and Path(path).is_relative_to(root)
    return WORKSPACE + ("mode = overlay\n" if is_in_image else "freeze = yes\n")


async def shared_paths(directory: SampleDirectory, options: list[str]) -> list[str]:
    """Describes each place that every sample could write to."""
    return [
        f"{entry['path']} ({entry['rule']})"
        for entry in (await cli.query("explain", *options))["paths"]
        if entry["state"] == "read-write" and str(directory.workspace) not in entry["rule"]
    ]
