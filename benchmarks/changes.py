"""The time and memory that `wrapper changes` takes for many rows, over those for a tenth as many.

usage: changes.py [ROWS]
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROWS_A_PAGE = 50


def write_run(path, rows, changed_every):
    with path.open("w", encoding="utf-8") as file:
        for start in range(0, rows, ROWS_A_PAGE):
            items = [
                {
                    "sku": f"sku-{n * 7919 % rows}",
                    "name": f"Product number {n}",
                    "price": 5 if n % changed_every else 6,
                }
                for n in range(start, start + ROWS_A_PAGE)
            ]
            page = {"source": f"{start}.html", "status": "ok", "fields": {}, "records": {"items": items}}
            file.write(json.dumps(page) + "\n")


def measure(rows):
    """CPU seconds, and the most memory that was resident."""
    with tempfile.TemporaryDirectory() as folder:
        old, new = Path(folder, "old.jsonl"), Path(folder, "new.jsonl")
        write_run(old, rows, rows)
        write_run(new, rows, 10)
        command = [sys.executable, "-m", "wrapper", "changes", old, new, "--records", "items", "--key", "sku"]
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
    small, large = measure(count // 10), measure(count)
    print(f"{count:,} rows: {large[0]:.0f} s of CPU, and a peak resident size of {large[1]:,} (KB on Linux)")
    print(
        f"Over a tenth as many: {large[0] / small[0]:.1f} x the time, {large[1] / small[1]:.2f} x the memory"
    )
