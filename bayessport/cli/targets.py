"""Checking a file that a command will write, before the work that fills it."""

from collections.abc import Iterable
from pathlib import Path

from bayessport.core.errors import InputError
from bayessport.core.files import expanded, is_file


def check_target(option: str, path: Path | None, inputs: Iterable[str | Path | None]) -> None:
    """Refuse a place where no file can go, and one that would replace an input."""
    if path is None:
        return
    from bayessport.readers.table.sources import matching_files

    target = expanded(path)
    if target.is_dir() or not target.parent.is_dir():
        raise InputError(f"{path}: {option} must name a file in a folder that exists.")
    files = (file for each in inputs if each is not None for file in matching_files(str(each)))
    if target.exists() and any(is_file(file) and target.samefile(expanded(file)) for file in files):
        raise InputError(f"{path} is one of the inputs: {option} would replace it.")
