"""The options that give a sample a workspace of its own under the user's policy.

What is added is a layer before that policy, so the policy has the last word.
"""

from . import cli
from .directory import SampleDirectory

# Every layer has the path. Without it the workspace could be the evaluation's own directory.
LAYER = "[workspace]\npath = ./workspace\n"
FIXED_TARGET = "target = /workspace\n"
PRIVATE_COPY = "freeze = yes\n"


async def prepare(directory: SampleDirectory, policy: str | None) -> list[str]:
    """Makes the workspace and the layer. Returns the options for `start`."""
    layer = directory.path / "workspace.ini"
    options = ["--no-project", f"--policy={layer}"]
    directory.workspace.mkdir()
    layer.write_text(LAYER + FIXED_TARGET)
    if policy is None:
        return options

    options.append(f"--policy={policy}")
    rules = (await cli.query("explain", *options))["policy"]
    workspace = {rule["key"]: rule for rule in rules if rule["section"] == "workspace"}
    if workspace["path"]["file"] != str(layer):
        is_writable = "mode" not in workspace or workspace["mode"]["value"] == "rw"
        layer.write_text(LAYER + PRIVATE_COPY if is_writable else LAYER)
    return options


async def shared_paths(directory: SampleDirectory, options: list[str]) -> list[str]:
    """Describes each place that every sample could write to."""
    return [
        f"{entry['path']} ({entry['rule']})"
        for entry in (await cli.query("explain", *options))["paths"]
        if entry["state"] == "read-write" and str(directory.workspace) not in entry["rule"]
    ]
