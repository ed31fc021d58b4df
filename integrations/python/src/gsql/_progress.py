"""Shows how far a long statement has got."""

import sys
import time
from collections.abc import Callable
from typing import Any, Self

Progress = bool | Callable[[int, int], object]

_DELAY = 1.0  # seconds before anything is shown
_INTERVAL = 0.2
_BAR = 30


class Meter:
    """Draws in a notebook or on a terminal, and leaves nothing behind. Elsewhere it is silent."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._started = time.monotonic()
        self._due = self._started + (_INTERVAL if callable(progress) else _DELAY)
        self._display: Any = None
        self._drawn = False

    def __enter__(self) -> Self:
        return self

    def update(self, read: int, total: int) -> None:
        now = time.monotonic()
        if now < self._due or not self._progress:
            return
        self._due = now + _INTERVAL
        if callable(self._progress):
            self._progress(read, total)
            return
        text = f"{100 * read // total}%" if total else f"{read:,} rows"
        text += f" ({now - self._started:.0f} s)"
        ipython = sys.modules.get("IPython")
        if ipython and hasattr(ipython.get_ipython(), "kernel"):
            value = f' value="{read}" max="{total}"' if total else ""
            self._display = self._display or sys.modules["IPython.display"].display({}, raw=True, display_id=True)
            self._display.update({"text/html": f"<progress{value}></progress> {text}", "text/plain": text}, raw=True)
        elif sys.stderr and sys.stderr.isatty():
            bar = f"[{'#' * (_BAR * read // total):{_BAR}}] " if total else ""
            self._drawn = True
            print(f"\r{bar}{text}\x1b[K", end="", file=sys.stderr, flush=True)

    def __exit__(self, *exception: object) -> None:
        if self._display:
            self._display.update({"text/html": "", "text/plain": ""}, raw=True)
        if self._drawn:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
