import os
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"

settings.register_profile("quick", max_examples=15, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def _present(folder, what):
    if not folder.is_dir():
        pytest.skip(f"needs {what} in {folder}")
    return folder


@pytest.fixture(scope="session")
def recordings():
    return _present(Path(os.environ.get("REPRO_DATA", SHARED / "data")).resolve(), "the open recordings")


@pytest.fixture(scope="session")
def reference_folder():
    return _present(SHARED / "reference", "signal pairs with published scores")


@pytest.fixture(scope="session")
def formats_folder():
    return _present(SHARED / "formats", "audio files in unusual encodings")
