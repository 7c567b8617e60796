"""Timing and peak memory, each job in a process of its own."""

import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

DATA = Path(os.environ.get("BAYESSPORT_DATA", Path(__file__).parents[2] / "shared" / "data"))


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mb: float
    # Units of work done, such as effective draws, where the two sides differ in it.
    work: float = 1.0


@dataclass(frozen=True)
class Row:
    job: str
    ours: Timing
    peer_name: str = ""
    peer: Timing | None = None
    remark: str = ""

    @property
    def ratio(self) -> float | None:
        """Our work per second over the peer's: above 1, we are faster."""
        if self.peer is None:
            return None
        return (self.ours.work / self.ours.seconds) / (self.peer.work / self.peer.seconds)


def time_call(
    prepare: Callable[..., Callable[[], Any]],
    *arguments: Any,
    warm_up: int = 0,
    repeats: int = 1,
    work: Callable[[Any], float] | None = None,
) -> Timing:
    """Time the call that ``prepare(*arguments)`` returns, in a fresh process.

    Neither `prepare`, the `warm_up` calls nor `work`, which scores the call's result, is timed.
    The best of `repeats` counts. `prepare` and `work` must be module-level functions.
    """
    return _apart(_timed, prepare, arguments, warm_up, repeats, work)


def _apart(function: Callable[..., Timing], *arguments: Any) -> Timing:
    """Call `function` in a new process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _timed(
    prepare: Callable[..., Callable[[], Any]],
    arguments: tuple[Any, ...],
    warm_up: int,
    repeats: int,
    work: Callable[[Any], float] | None,
) -> Timing:
    from bayessport import quiet

    with quiet():
        call = prepare(*arguments)
        times = []
        for _ in range(warm_up + repeats):
            result = None  # Free the last result before the next call.
            started = time.perf_counter()
            result = call()
            times.append(time.perf_counter() - started)
        peak_mb = _own_peak_mb()
        return Timing(min(times[warm_up:]), peak_mb, work(result) if work else 1.0)


def time_python(*arguments: object, repeats: int = 1, env: Mapping[str, str] = {}) -> Timing:
    """Time a whole Python process, with extra environment variables. The best run counts."""
    # A child's peak memory starts at its parent's, so a small new process is the parent.
    return _apart(_time_process, list(map(str, arguments)), repeats, dict(env))


def _time_process(arguments: list[str], repeats: int, env: dict[str, str]) -> Timing:
    runs = []
    for _ in range(repeats):
        with tempfile.TemporaryFile("w+") as errors:
            started = time.perf_counter()
            process = subprocess.Popen(
                [sys.executable, *arguments],
                stdout=subprocess.DEVNULL,
                stderr=errors,
                env={**os.environ, **env},
            )
            _, status, usage = os.wait4(process.pid, 0)
            runs.append(Timing(time.perf_counter() - started, _peak_mb(usage)))
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode:
                errors.seek(0)
                raise RuntimeError(f"{arguments} failed:\n{errors.read()}")
    return min(runs, key=lambda run: run.seconds)


def time_command(*arguments: object, repeats: int = 1, env: Mapping[str, str] = {}) -> Timing:
    """Time ``bayessport ARGUMENTS`` as a whole process."""
    return time_python("-m", "bayessport", *arguments, repeats=repeats, env=env)


def save_and_load(fit: Any) -> Any:
    """Save a fit of any kind to a temporary file, and open it again."""
    from bayessport import load

    with tempfile.TemporaryDirectory() as folder:
        fit.save(Path(folder, "fit.nc"))
        return load(Path(folder, "fit.nc"))


def _own_peak_mb() -> float:
    if sys.platform != "linux":
        return _peak_mb(resource.getrusage(resource.RUSAGE_SELF))
    # Linux's getrusage would report at least the parent's peak.
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 2**10


def _peak_mb(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
