"""What a task or a sample says about its sandbox."""

import os
from typing import Literal, Self

from inspect_ai.util import SandboxEnvironmentConfigType
from pydantic import BaseModel, field_validator


class PinwrapConfig(BaseModel, frozen=True, extra="forbid"):
    """The other fields win over the policy."""

    policy: str | None = None
    """A policy file, or the name of a profile."""

    root: str | None = None
    """An unpacked image, or an OCI bundle."""

    user: Literal["root", "self"] | None = None
    """By default the policy's; else the emulated root with `root`, and you without."""

    working_dir: str | None = None
    """Where commands start, in the sandbox."""

    # Inspect resolves no path in a model, and the current directory is the task's only now.
    @field_validator("policy")
    @classmethod
    def _absolute_policy(cls, policy: str | None) -> str | None:
        if policy is not None and ("/" in policy or policy.endswith(".ini")):
            return os.path.join(os.getcwd(), policy)
        return policy

    @field_validator("root")
    @classmethod
    def _absolute_root(cls, root: str | None) -> str | None:
        if root == "":
            raise ValueError("the root is empty")
        return root and os.path.join(os.getcwd(), root)

    @classmethod
    def of(cls, config: SandboxEnvironmentConfigType | None) -> Self:
        if isinstance(config, cls):
            return config
        if config is None:
            return cls()
        if isinstance(config, str):
            return cls(root=config) if os.path.isdir(config) else cls(policy=config)
        raise TypeError(
            "pinwrap's configuration is a policy file, an image's directory or a PinwrapConfig, "
            f"not a {type(config).__name__}"
        )
