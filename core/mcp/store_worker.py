"""The proxy's work on the store: in order, on one connection, and never on a thread that relays."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable

from sofagent_tui.core.store import Store


class StoreWorker:
    """Runs jobs one after another. A job that has to wait for a person steps aside, and keeps its thread."""

    def __init__(self, store: Store, failed: Callable[[Exception], None]) -> None:
        self._store, self._failed = store, failed
        self._jobs: queue.Queue[Callable[[], None]] = queue.Queue()
        self._lock = threading.Lock()
        self._take_over()

    def put(self, job: Callable[[], None]) -> None:
        self._jobs.put(job)

    @property
    def idle(self) -> bool:
        return not self._jobs.unfinished_tasks

    def step_aside(self) -> None:
        if self._runner is threading.current_thread():
            self._take_over()

    def _take_over(self) -> None:
        with self._lock:
            runner = threading.Thread(target=self._run, daemon=True)
            runner.start()
            self._runner = runner

    def _run(self) -> None:
        while self._is_runner():
            job = self._jobs.get()
            try:
                job()
            except Exception as error:
                self._failed(error)
            finally:
                del job
                self._jobs.task_done()
        self._store.close()

    def _is_runner(self) -> bool:
        with self._lock:
            return self._runner is threading.current_thread()
