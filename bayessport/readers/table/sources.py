"""Fetching the bytes of paths, URLs, streams and archives."""

import bz2
import glob
import gzip
import io
import lzma
import os
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa

from bayessport.core.errors import InputError
from bayessport.core.files import expanded

# A path, a URL, "-" for standard input, an open file, or a pandas or Polars frame.
type Source = str | os.PathLike[str] | IO[Any] | pd.DataFrame | Any
type Sources = Source | Iterable[Source]

MAX_FILE_BYTES = 4 * 2**30
_MOST_PACKINGS = 3
_URL_TIMEOUT_SECONDS = 60
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda packed: pa.CompressedInputStream(packed, "zstd"),
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
}
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def open_sources(sources: Sources) -> Iterator[tuple[str, io.BytesIO | pd.DataFrame]]:
    """Yield the name and the unpacked content of each file or frame, one at a time."""
    if isinstance(sources, pd.DataFrame):
        yield "the DataFrame", sources
    elif isinstance(sources, str | os.PathLike):
        for name in matching_files(os.fspath(sources)):
            yield from _unpack(*_fetch(name))
    elif hasattr(sources, "read"):
        yield from _unpack(str(getattr(sources, "name", "the stream")), _drain(sources, "a stream"))
    elif (frame := _as_frame(sources)) is not None:
        yield "the DataFrame", frame
    elif isinstance(sources, Iterable) and not isinstance(sources, bytes):
        yield from _open_each(list(sources))
    else:
        raise InputError(
            f"Expected a path, a URL, a DataFrame or a list of them, not {type(sources).__name__}."
        )


def _open_each(sources: list[Source]) -> Iterator[tuple[str, io.BytesIO | pd.DataFrame]]:
    if not sources:
        raise InputError("The list of files is empty.")
    for number, source in enumerate(sources, start=1):
        for name, content in open_sources(source):
            yield (f"DataFrame {number}" if isinstance(content, pd.DataFrame) else name), content


def _as_frame(source: Any) -> pd.DataFrame | None:
    """Convert a Polars or Arrow table, a dict of columns or a list of records."""
    if hasattr(source, "collect_schema"):
        return source.lazy().collect().to_pandas()
    if isinstance(source, pa.Table):
        return source.to_pandas()
    records = isinstance(source, list) and source and isinstance(source[0], Mapping)
    if not (records or isinstance(source, Mapping)):
        return None
    try:
        return pd.DataFrame(source)
    except (ValueError, TypeError) as error:
        raise InputError(f"The data do not make a table: {error}.") from None


def _is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def matching_files(name: str) -> list[str]:
    """Expand wildcards, which no shell has done in a notebook or on Windows."""
    if _is_url(name) or not set(name) & set("*?") or os.path.lexists(name):
        return [name]
    return sorted(glob.glob(str(expanded(name)))) or [name]  # noqa: PTH207


def _fetch(name: str) -> tuple[str, io.BytesIO]:
    if name == "-":
        return "standard input", _drain(sys.stdin.buffer, "standard input")
    if _is_url(name):
        return _download(name)
    try:
        path = expanded(name)
        _require_size(name, size := path.stat().st_size)
        with path.open("rb") as file:
            # A pipe has no size.
            return name, io.BytesIO(file.read()) if size else _drain(file, name)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {name}: {getattr(error, 'strerror', error)}.") from None


def _download(url: str) -> tuple[str, io.BytesIO]:
    import http.client
    import urllib.request

    # A password or a query's token stays out of notes and messages.
    scheme, _, rest = url.partition("?")[0].partition("://")
    host, slash, path = rest.partition("/")
    name = f"{scheme}://{host.rpartition('@')[2]}{slash}{path}"
    if "@" in host:
        raise InputError(f"Cannot download {name}: a URL with a password is not supported.")
    try:
        request = urllib.request.Request(
            url.replace(" ", "%20"), headers={"User-Agent": "bayessport"}
        )
        with urllib.request.urlopen(request, timeout=_URL_TIMEOUT_SECONDS) as response:
            content, missing = _drain(response, name), response.length
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise InputError(f"Cannot download {name}: {error}.") from None
    if missing:
        raise InputError(f"Cannot download {name}: it stopped {missing:,} bytes short.")
    return name, content


def _drain(stream: Any, name: str) -> io.BytesIO:
    content = io.BytesIO()
    try:
        while chunk := stream.read(2**24):
            content.write(chunk.encode() if isinstance(chunk, str) else chunk)
            _require_size(name, content.tell())
    except UnicodeError as error:
        raise InputError(f"{name} was opened in the wrong encoding: {error}.") from None
    content.seek(0)
    return content


def _require_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{name} is past the limit of {MAX_FILE_BYTES // 2**30} GB for one file. "
            "Split it, or save it as Parquet."
        )


def _unpack(name: str, content: io.BytesIO, depth: int = 0) -> Iterator[tuple[str, io.BytesIO]]:
    """Undo compression, going by the first bytes: a pipe or a URL has no extension."""
    if depth > _MOST_PACKINGS:
        raise InputError(f"{name} is packed more than {_MOST_PACKINGS} times over.")
    try:
        for magic, decompress in _DECOMPRESSORS.items():
            if content.getvalue().startswith(magic):
                yield from _unpack(name, _drain(decompress(content), name), depth + 1)
                return
        if content.getvalue().startswith(b"PK\x03\x04"):
            yield from _unzip(name, content, depth)
        else:
            yield name, content
    except _DAMAGE as error:
        raise InputError(f"{name} is damaged and cannot be unpacked: {error}.") from None


def _unzip(name: str, content: io.BytesIO, depth: int) -> Iterator[tuple[str, io.BytesIO]]:
    with zipfile.ZipFile(content) as archive:
        _require_size(name, sum(member.file_size for member in archive.infolist()))
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            yield name, content  # A workbook is a zip file too.
            return
        members = [
            member
            for member in sorted(archive.namelist())
            if not member.endswith("/") and not Path(member).name.startswith(".")
        ]
        if not members:
            raise InputError(f"{name} is empty.")
        for member in members:
            yield from _unpack(f"{name}/{member}", io.BytesIO(archive.read(member)), depth + 1)
