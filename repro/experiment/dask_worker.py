"""The task that Dask runs. Each of a Dask worker's threads supervises one worker process."""

import pickle
import threading
from dataclasses import replace

from distributed import get_worker

from repro.experiment.sandbox import Sandbox

_sandboxes: dict[int, tuple[str, Sandbox]] = {}


def run_job(run: str, job: bytes) -> bytes:
    """Return the job's outcomes. Each is also sent ahead as it comes, so that the driver can store it."""
    owner, sandbox = _sandboxes.get(threading.get_ident(), ("", None))
    if sandbox is None or owner != run:  # Another run may have other code under the same names.
        if sandbox:
            sandbox.close()
        sandbox = Sandbox()
        _sandboxes[threading.get_ident()] = run, sandbox
    worker, outcomes = get_worker(), []
    for outcome in sandbox.run(pickle.loads(job)):
        outcomes.append(outcome)
        if outcome.estimate or outcome.error:
            worker.log_event(run, pickle.dumps(replace(outcome, payload=b"")))
    return pickle.dumps(outcomes)


def end_run(run: str) -> None:
    for thread, (owner, sandbox) in list(_sandboxes.items()):
        if owner == run:
            _sandboxes.pop(thread, None)
            sandbox.close()
