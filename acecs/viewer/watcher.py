"""Noticing that a pack has been saved."""

import threading
from collections.abc import Iterable
from pathlib import Path

import watchfiles


class Watcher:
    """Watches the folders of some files, since editors save by replacing a file rather than writing to it."""

    def __init__(self, files: Iterable[Path]) -> None:
        self._files: set[Path] = set()
        self._changed: set[Path] = set()
        self._lock = threading.Lock()
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []
        self.watch(files)

    def watch(self, files: Iterable[Path]) -> None:
        """Watch these files too, from the moment this returns."""
        paths = {path.resolve() for path in files}
        folders = {path.parent for path in paths} - {path.parent for path in self._files}
        self._files |= paths
        if folders:
            started = threading.Event()
            self._threads.append(threading.Thread(target=self._run, args=(folders, started), daemon=True))
            self._threads[-1].start()
            started.wait()

    def _run(self, folders: set[Path], started: threading.Event) -> None:
        try:
            for changes in watchfiles.watch(
                *folders,
                watch_filter=None,
                recursive=False,
                stop_event=self._stop,
                rust_timeout=50,
                yield_on_timeout=True,
            ):
                started.set()
                with self._lock:
                    self._changed.update(Path(path) for _, path in changes)
        finally:
            started.set()

    def saved(self, *, or_neighbour: bool = False) -> bool:
        """Whether one of the files, or else any file beside them, has changed since the last call."""
        with self._lock:
            changed, self._changed = self._changed, set()
        return bool(changed if or_neighbour else changed & self._files)

    def close(self) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()
