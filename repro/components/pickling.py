"""Sending a function that was passed in, from a notebook say, to workers that cannot import it."""

import dis
import io
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

from repro.components.user_modules import is_library


class _Recorder(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()

    def reducer_override(self, item: Any) -> Any:
        reduced = super().reducer_override(item)
        if isinstance(item, ModuleType):
            self.modules.add(item.__name__)
        elif isinstance(item, CodeType):
            self.modules.update(
                step.argval for step in dis.get_instructions(item) if step.opname == "IMPORT_NAME"
            )
        elif reduced is NotImplemented and callable(item):  # It is sent by name, so its module's code counts.
            self.modules.add(getattr(item, "__module__", None) or "builtins")
        return reduced


def pickled(function: Callable[..., Any]) -> tuple[bytes, list[str]]:
    """The function as it is in memory, with the values that it uses, and the modules that it needs."""
    plain = function.func if isinstance(function, partial) else function
    module = sys.modules.get(plain.__module__)
    file = getattr(module, "__file__", None)
    by_value = file and not is_library(Path(file)) and plain.__module__.partition(".")[0] != "repro"
    by_value = by_value and plain.__module__ not in cloudpickle.list_registry_pickle_by_value()
    if by_value:
        cloudpickle.register_pickle_by_value(module)
    try:
        buffer = io.BytesIO()
        recorder = _Recorder(buffer)
        recorder.dump(function)
    finally:
        if by_value:
            cloudpickle.unregister_pickle_by_value(module)
    return buffer.getvalue(), sorted(filter(None, recorder.modules))
