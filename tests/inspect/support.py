"""What the host can see of the sandboxes."""

import json
import os
import subprocess
import time
from pathlib import Path


def sandboxes():
    return json.loads(subprocess.check_output(["pinwrap", "ps", "--json"]))


def sandbox_names():
    return sorted(sandbox["name"] for sandbox in sandboxes())


def directory_names():
    return sorted(path.name for path in Path(os.environ["TMPDIR"]).glob("pinwrap-inspect-*"))


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
