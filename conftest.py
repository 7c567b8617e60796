"""Settings for the tests and for the examples in docstrings."""

import os

import pytest

# Test workers fill the cores already; more threads in each would only fight for them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("MPLBACKEND", "agg")


@pytest.fixture(autouse=True, scope="session")
def _scratch_cache(tmp_path_factory: pytest.TempPathFactory) -> None:
    """Keep solved football tables out of the user's own cache. Workers share one folder."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    os.environ["BAYESSPORT_CACHE"] = str(shared / "cache")
