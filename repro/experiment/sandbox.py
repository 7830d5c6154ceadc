"""A worker process that runs jobs, and that can crash or hang without taking anything else with it."""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any, Protocol

from repro.experiment.outcome import Outcome

# Starting Python and importing a heavy plug-in can be slow, and is no fault of a trial.
START_UP_SECONDS = 600
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
# glibc would otherwise hand large arrays back to the system, and fault them in again for every trial.
_ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(256 << 20)}
_READY, _DONE, _DEAD = 1, 2, 3


class Job(Protocol):
    @property
    def timeout(self) -> float: ...
    @property
    def ids(self) -> list[int]: ...
    def prepare(self) -> None: ...
    def steps(self) -> Iterator[str | Outcome]: ...
    def after_loss(self, done: int, step: str, reason: str) -> tuple[list[Outcome], "Job | None"]: ...


class Sandbox:
    def __init__(self) -> None:
        self._closed = False
        self._start()

    def run(self, job: Job | None) -> Iterator[Outcome]:
        """One outcome for each of the job's ids. A crash or a hang costs only the step that was running."""
        while job and not self._closed:
            if self._process.poll() is not None:
                self._start()
            assert self._process.stdin
            with suppress(OSError):  # The process has died, which the reader will report.
                pickle.dump(job, self._process.stdin, pickle.HIGHEST_PROTOCOL)
                self._process.stdin.flush()
            done, step, limit = 0, "", float(START_UP_SECONDS)
            while (message := self._next(limit)) not in (None, _DEAD, _DONE):
                limit, step = job.timeout, message if isinstance(message, str) else ""
                if isinstance(message, Outcome):
                    done += 1
                    yield message
            if message == _DONE:
                return
            status = self._stop()
            if self._closed or done == len(job.ids):
                return
            failures, job = job.after_loss(
                done, step, timed_out(limit) if message is None else _crashed(status)
            )
            yield from failures

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _start(self) -> None:
        path = os.pathsep.join(folder or "." for folder in sys.path)
        environment = {
            **_ALLOCATOR,
            **os.environ,
            **dict.fromkeys(_THREAD_VARIABLES, "1"),
            "PYTHONPATH": path,
        }
        # Its own session keeps Ctrl-C from it, so that an interruption never looks like a crash.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            start_new_session=True,
        )
        self._messages: queue.SimpleQueue = queue.SimpleQueue()
        threading.Thread(target=_forward, args=(self._process.stdout, self._messages), daemon=True).start()

    def _next(self, seconds: float) -> Any:
        try:
            return self._messages.get(timeout=min(seconds, threading.TIMEOUT_MAX))
        except queue.Empty:
            return None

    def _stop(self) -> int:
        if self._process.returncode is None:
            with suppress(OSError):
                if os.name == "posix":
                    os.killpg(self._process.pid, signal.SIGKILL)
                else:
                    self._process.kill()
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        return self._process.wait()


def timed_out(seconds: float) -> str:
    return f"Timed out after {seconds:g} s. If it is slow rather than stuck, raise timeout=."


def _crashed(status: int) -> str:
    return f"The worker crashed ({signal.strsignal(-status) if status < 0 else f'exit status {status}'})."


def _forward(stream: IO[bytes], messages: queue.SimpleQueue) -> None:
    with stream, suppress(EOFError, pickle.UnpicklingError, OSError):
        while True:
            messages.put(pickle.load(stream))
    messages.put(_DEAD)


def serve() -> None:
    """The worker process. Its pipes are moved aside, so that a plug-in's `print` and `input` cannot reach them."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    jobs: queue.SimpleQueue = queue.SimpleQueue()

    def listen() -> None:
        try:
            _forward(requests, jobs)
        except Exception:
            traceback.print_exc()
        os._exit(1)  # The run has ended, perhaps by kill -9, so stop even in the middle of a trial.

    def reply(message: Any) -> None:
        try:
            pickle.dump(message, replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()
        except BrokenPipeError:
            os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    while (job := jobs.get()) != _DEAD:
        job.prepare()
        reply(_READY)
        for message in job.steps():
            reply(message)
        sys.stdout.flush()
        reply(_DONE)
    os._exit(0)
