"""Each plug-in's own modules, kept apart from other plug-ins' and from older copies in a notebook."""

import importlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType


def is_library(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


class _Namespace:
    def __init__(self, folders: tuple[str, ...]) -> None:
        entries = (entry for folder in folders for entry in Path(folder).iterdir())
        names = {entry.stem for entry in entries if entry.suffix in (".py", "")}
        self.names = names - sys.stdlib_module_names - {"repro", "__main__"}
        self.modules: dict[str, ModuleType] = {}

    def swap(self) -> None:
        """Exchange the modules kept here with those of the same names in `sys.modules`."""
        tops = {name for name in self.names if name in sys.modules and not _installed(sys.modules[name])}
        names = [name for name in sys.modules if name.partition(".")[0] in tops] if tops else []
        taken = {name: sys.modules.pop(name) for name in names}
        sys.modules.update(self.modules)
        self.modules = taken


def _installed(module: ModuleType) -> bool:
    return is_library(Path(getattr(module, "__file__", None) or ""))


_namespace = cache(_Namespace)


@contextmanager
def importing_from(folders: Sequence[str]) -> Iterator[None]:
    """Let code import from `folders`, as a script can from its own."""
    if not folders:
        yield
        return
    namespace = _namespace(tuple(folders))
    # Bytecode goes stale when a file is edited twice in a second, and would litter the user's folder.
    path, bytecode = sys.path, sys.dont_write_bytecode
    sys.path, sys.dont_write_bytecode = [*folders, *path], True
    namespace.swap()
    try:
        yield
    finally:
        namespace.swap()
        sys.path, sys.dont_write_bytecode = path, bytecode


def forget_user_modules() -> None:
    """Read plug-ins from disk again, as they may have been edited."""
    _namespace.cache_clear()
    importlib.invalidate_caches()
