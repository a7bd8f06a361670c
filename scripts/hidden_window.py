#!/usr/bin/python3
"""hidden_window.py PATH: prints for how long PATH was readable each time, once "done" exists."""
import os
import statistics
import sys
import time


def measure(path: str) -> list[float]:
    milliseconds = []
    while not os.path.exists("done"):
        if os.access(path, os.R_OK):
            start = time.monotonic()
            while os.access(path, os.R_OK):
                pass
            milliseconds.append((time.monotonic() - start) * 1000)
    return milliseconds


windows = measure(sys.argv[1])
print(f"{statistics.median(windows):.2f} ms, at worst {max(windows):.2f}, in {len(windows)} of 100")
