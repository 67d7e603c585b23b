"""search-memory.py PID TEXT...: for each, whether the process has it in its writable memory."""

import sys
from pathlib import Path

process = Path("/proc") / sys.argv[1]
regions = []
with open(process / "mem", "rb") as memory:
    for line in (process / "maps").read_text().splitlines():
        span, rights = line.split()[:2]
        start, end = (int(address, 16) for address in span.split("-"))
        if "w" in rights:
            memory.seek(start)
            regions.append(memory.read(end - start))
for text in sys.argv[2:]:
    print(any(text.encode() in region for region in regions))
