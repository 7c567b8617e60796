"""Whole processes that meet a closed pipe, a full disk, Ctrl-C, or each other."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.leagues import simulated_league

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses signals and /dev/full")


def start(*arguments, stdout=subprocess.PIPE, **options):
    command = [sys.executable, "-m", "bayessport", *map(str, arguments)]
    return subprocess.Popen(command, stdout=stdout, stderr=subprocess.PIPE, text=True, **options)


@pytest.fixture
def games(tmp_path):
    simulated_league(8, 80)[0].to_csv(tmp_path / "games.csv", index=False)
    return tmp_path / "games.csv"


def test_closed_pipe(games):
    with start("rate", games) as process:
        process.stdout.close()
        errors = process.stderr.read()
    assert process.returncode == 1
    assert "Error" not in errors


def test_full_disk_for_the_output(games):
    with Path("/dev/full").open("w") as full, start("rate", games, stdout=full) as process:
        errors = process.stderr.read()
    assert process.returncode == 1
    assert errors.endswith("Error: No space left on device\n")


def test_earlier_fit_survives_running_out_of_room(games, tmp_path):
    import resource

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    (saved := tmp_path / "fit.nc").write_bytes(b"earlier")
    process = start("rate", games, "--save", saved, preexec_fn=little_room)
    assert process.communicate()[1].endswith(f"Error: {saved}: File too large\n")
    assert saved.read_bytes() == b"earlier"
    assert {path.name for path in tmp_path.iterdir()} == {"games.csv", "fit.nc"}


def test_ctrl_c(games, tmp_path):
    process = start(
        *("rate", games, "--method", "nuts", "--draws", 50_000, "--save", tmp_path / "fit.nc"),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    assert process.stderr.readline().startswith("Read ")
    process.send_signal(signal.SIGINT)
    output, errors = process.communicate()
    assert (process.returncode, output) == (130, "")
    assert "Traceback" not in errors
    assert not (tmp_path / "fit.nc").exists()


@pytest.mark.parametrize("disguise", ["raise ImportError", "Callback()"])
def test_ctrl_c_that_a_library_disguises_or_ignores(disguise):
    script = f"""
import signal
from bayessport.cli import app, failures

class Callback:
    def __del__(self):
        raise KeyboardInterrupt

def run(arguments):
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        {disguise}
    print("carried on", flush=True)

failures.run = run
signal.signal(signal.SIGINT, signal.default_int_handler)
app.main()
"""
    process = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (process.returncode, process.stdout, process.stderr) == (130, b"", b"")


@pytest.mark.parametrize("command", ["rate", "report", "chain", "baseball fit", "football fit"])
def test_an_input_is_never_replaced(cli, games, command):
    before = games.read_bytes()
    for source, target, message in [
        (games, games, "is one of the inputs"),
        (games.with_name("*.csv"), games, "is one of the inputs"),
        (games, "~nobody-at-all/fit", "a folder that exists"),
    ]:
        finished = cli(*command.split(), source, "-o", target)
        assert (finished.status, message in finished.err) == (2, True)
    assert games.read_bytes() == before


def test_names_may_start_with_a_tilde(cli, games, monkeypatch):
    monkeypatch.chdir(games.parent)
    games.with_name("~old.csv").write_bytes(games.read_bytes())
    assert cli("rate", "~old.csv", "--save", "~old.nc").status == 0
    assert cli("rate", "~old.nc").status == 0


def test_two_processes_on_cold_caches(tmp_path):
    cold = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    processes = [start("baseball", "wp", "--seed", 1, "--format", "csv", env=cold) for _ in "ab"]
    first, second = (process.communicate() for process in processes)
    assert [process.returncode for process in processes] == [0, 0]
    assert first == second
    assert list(tmp_path.rglob("*.nbc"))
