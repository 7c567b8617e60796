"""Bytes to text."""

import codecs

from charset_normalizer import from_bytes

from bayessport.core.errors import InputError
from bayessport.core.notes import note

# Names cannot tell one 8-bit code page from another, so only one is listed.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_ADVICE = "Save it as UTF-8, or name its encoding with encoding= (--encoding)."


def as_utf8(name: str, content: bytes, encoding: str | None) -> bytes:
    """Return text as UTF-8, with no byte-order mark."""
    if encoding is not None:
        try:
            return content.decode(encoding).encode().removeprefix(codecs.BOM_UTF8)
        except (LookupError, ValueError) as error:
            raise InputError(f"{name} cannot be read as {encoding!r}: {error}.") from None
    # With no chunk of prose to judge by, the first encoding that fits every byte is the one.
    found = from_bytes(
        content, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if found is None:
        raise InputError(
            f"{name} is not Parquet, Excel (.xlsx), or text in UTF-8, UTF-16 or Windows-1252. "
            + _ADVICE
        )
    if "\x00" in str(found)[:4096]:
        raise InputError(
            f"{name} has NUL characters: it is not text, or is UTF-16 with no byte-order mark. "
            + _ADVICE
        )
    if found.encoding == "cp1252":
        note(f"{name} is not UTF-8, so was read as Windows-1252. Do names look wrong? {_ADVICE}")
    return (content if found.encoding == "utf_8" else found.output()).removeprefix(codecs.BOM_UTF8)
