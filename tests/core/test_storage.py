import errno
import os

import pytest
import xarray as xr

import bayessport as bs
from bayessport.core import storage


@pytest.fixture(scope="module")
def fit():
    return bs.fit_ratings(bs.examples.quidditch_cup(), seed=1)


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.999])
def test_truncated_file(fit, tmp_path, share):
    fit.save(path := tmp_path / "fit.nc")
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(bs.InputError, match="cut short"):
        bs.load(path)


def test_foreign_files(tmp_path):
    (tmp_path / "games.nc").write_text("home,away\n")
    xr.Dataset({"rain": ("day", [1.0])}).to_netcdf(tmp_path / "weather.nc", engine="h5netcdf")
    for name, message in {
        "games": "not a saved fit",
        "weather": "not a fit",
        "none": "no such",
    }.items():
        with pytest.raises(bs.InputError, match=message):
            bs.load(tmp_path / f"{name}.nc")


def test_file_from_a_later_release(fit, tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(storage, "FORMAT_VERSION", storage.FORMAT_VERSION + 1)
        fit.save(tmp_path / "fit.nc")
    with pytest.raises(bs.InputError, match="Upgrade"):
        bs.load(tmp_path / "fit.nc")


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space"), KeyboardInterrupt()])
def test_earlier_file_survives_a_failed_save(fit, tmp_path, monkeypatch, failure):
    (path := tmp_path / "fit.nc").write_bytes(b"earlier")

    def fail(descriptor):
        raise failure

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(failure)):
        fit.save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"earlier"
