"""The sandbox type "pinwrap" for Inspect. Importing the package registers it."""

from .config import PinwrapConfig
from .environment import PinwrapSandboxEnvironment

__all__ = ["PinwrapConfig", "PinwrapSandboxEnvironment"]
