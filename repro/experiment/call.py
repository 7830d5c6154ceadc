"""A function and its parameters as plain data, for a worker to load."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from repro.components.calling import Bound
from repro.components.fingerprint import fingerprint
from repro.components.loading import load_function


@dataclass(frozen=True)
class Code:
    target: str  # empty when the function is pickled
    pickled: bytes
    folders: tuple[str, ...]
    harness: tuple[str, ...]  # the modules that run it
    source: str  # the digest of its source and the harness's, when the plan was made
    version: str  # the same, with its weights
    inputs: tuple[str, ...]
    required: tuple[str, ...]
    any_rate: bool
    built_in: bool
    function: Callable[..., Any] | None = None  # the function itself, where there are no workers

    def load(self) -> Callable[..., Any]:
        return self.function or _loaded(self)


@lru_cache(maxsize=256)
def _loaded(code: Code) -> Callable[..., Any]:
    if code.pickled:
        return pickle.loads(code.pickled)
    # Otherwise the cache would file one version's scores under another's key.
    if fingerprint([code.target, *code.harness], code.folders).code != code.source:
        raise RuntimeError(
            "the worker's code or libraries differ from those that the run was planned with; "
            "run again, with the same versions installed on every machine"
        )
    return load_function(code.target, code.folders)


@dataclass(frozen=True)
class Call:
    code: Code
    parameters: dict[str, Any]

    def bound(self) -> Bound:
        return Bound(
            self.code.load(), self.code.inputs, self.parameters, self.code.any_rate, self.code.folders
        )
