"""Finding files, and writing them so that a failure never damages what was there."""

import os
import secrets
import shutil
from pathlib import Path

type PathLike = str | os.PathLike[str]


def expanded(path: PathLike) -> Path:
    """Expand ``~``. `Path.expanduser` would fail on a name such as ``~old.csv``."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def is_file(path: PathLike) -> bool:
    """Whether some typed text names a file. `Path.is_file` would fail on long text."""
    return os.path.isfile(expanded(path))  # noqa: PTH113


def write_atomically(path: PathLike, content: bytes | memoryview) -> Path:
    """Write `content` beside `path`, then move it into place in one step."""
    target = expanded(path).resolve()
    if target.is_char_device() or target.is_fifo():
        target.write_bytes(content)  # A move would replace the device itself.
        return target
    partial = target.with_name(f".bayessport-{secrets.token_hex(6)}.partial")
    try:
        with partial.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        partial.unlink(missing_ok=True)
    return target
