"""The sandbox type "pinwrap" for Inspect. Importing the package registers it."""

from .environment import PinwrapSandboxEnvironment

__all__ = ["PinwrapSandboxEnvironment"]
