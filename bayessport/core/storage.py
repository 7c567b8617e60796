"""Saved fits: netCDF files that ArviZ opens, with a format version. See docs/saved-files.md."""

import io
import json
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

import bayessport
from bayessport.core.errors import InputError
from bayessport.core.files import PathLike, expanded, write_atomically

if TYPE_CHECKING:
    import xarray as xr

FORMAT_VERSION = 1


class Saveable:
    """A fit that can be written to a file, and read back by `bayessport.load`."""

    KIND: ClassVar[str]

    def to_saved(self) -> "tuple[xr.DataTree, dict[str, Any]]":
        """Return the arrays and the JSON-ready settings that make up this fit."""
        raise NotImplementedError

    @classmethod
    def from_saved(cls, tree: "xr.DataTree", settings: dict[str, Any]) -> Self:
        """Rebuild a fit from what `to_saved` returned."""
        raise NotImplementedError

    def save(self, path: PathLike) -> None:
        """Write the fit as a netCDF file, which `bayessport.load` and ArviZ both open.

        Parameters
        ----------
        path : str or path
            Where to write. An earlier file there is replaced only once the new one is whole.
        """
        tree, settings = self.to_saved()
        tree = tree.copy()
        tree.attrs = {
            "bayessport_format": FORMAT_VERSION,
            "bayessport_version": bayessport.__version__,
            "bayessport_kind": self.KIND,
            "bayessport_settings": json.dumps(settings),
        }
        # Built in memory: the HDF5 library does not recover from a full disk.
        write_atomically(path, tree.to_netcdf(engine="h5netcdf"))


def read_saved(path: PathLike) -> "tuple[str, xr.DataTree, dict[str, Any]]":
    """Read a saved fit's kind, arrays and settings, refusing any other file."""
    import xarray as xr

    file = expanded(path)
    if not file.is_file():
        raise InputError(f"{path}: no such file.")
    try:
        tree = xr.load_datatree(file, engine="h5netcdf")
    except PermissionError:
        raise
    except (OSError, ValueError, KeyError, RuntimeError) as error:
        raise InputError(f"{path} is not a saved fit, or it is cut short or damaged.") from error
    version = tree.attrs.get("bayessport_format")
    if version is None:
        raise InputError(f"{path} is a netCDF file, but not a fit that bayessport saved.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, and this bayessport reads up to "
            f"{FORMAT_VERSION}. Upgrade bayessport."
        )
    attrs, tree.attrs = tree.attrs, {}
    return attrs["bayessport_kind"], tree, json.loads(attrs["bayessport_settings"])


def is_saved_fit(path: PathLike) -> bool:
    """Whether `path` is named like a netCDF file or starts like one."""
    file = expanded(path)
    if not file.is_file():
        return False
    with file.open("rb") as opened:
        return file.suffix.lower() == ".nc" or opened.read(4) == b"\x89HDF"


def pack_table(table: pd.DataFrame) -> "xr.Dataset":
    """Hold a table as Parquet bytes, because netCDF would lose its types and missing values."""
    import xarray as xr

    mixed = [name for name, dtype in table.dtypes.items() if pd.api.types.is_object_dtype(dtype)]
    content = table.astype(dict.fromkeys(mixed, "str")).to_parquet()
    return xr.Dataset({"parquet": ("byte", np.frombuffer(content, dtype=np.uint8))})


def unpack_table(packed: "xr.Dataset | xr.DataTree | xr.DataArray") -> pd.DataFrame:
    """Undo `pack_table`."""
    return pd.read_parquet(io.BytesIO(packed["parquet"].to_numpy().tobytes()))
