import io
from dataclasses import dataclass
from pathlib import Path

import hypothesis
import pandas as pd
import pytest

from bayessport.cli import failures

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=40
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real data, which has no open licence and so lives outside the repository."""
    from benchmarks.harness import DATA

    if not DATA.is_dir():
        pytest.skip("no real data: set BAYESSPORT_DATA to its folder (see docs/contributing.md)")
    return Path(DATA)


@dataclass
class Finished:
    status: int
    out: str
    err: str

    def table(self):
        """The output of a command run with ``--format csv``."""
        assert self.status == 0, self.err
        return pd.read_csv(io.StringIO(self.out))


@pytest.fixture
def cli(capsys):
    """Run the command line in this process."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            failures.run([str(argument) for argument in arguments])
        return Finished(stop.value.code or 0, *capsys.readouterr())

    return run
