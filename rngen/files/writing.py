"""Files that are written whole or not at all."""

import codecs
import json
import os
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path

from rngen.diagnostics.finding import CannotRunError, InputError, Location, error

STAGING_SUFFIX = ".rngen-tmp"


def write_files(files: Mapping[Path, bytes]) -> None:
    """Write every file beside its place, then move them all in, in order.

    A full disk leaves all of them as they were. A kill leaves each one either old or new.
    """
    staged = {path: path.with_name(f".{path.name}{STAGING_SUFFIX}") for path in files}
    path = None
    try:
        for path, staging in staged.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            staging.unlink(missing_ok=True)  # left by a killed run, or planted as a link
            with staging.open("xb") as stream:
                stream.write(files[path])
            if path.exists():
                shutil.copymode(path, staging)
        for path, staging in staged.items():
            staging.replace(path)
    except OSError as exc:
        for staging in filter(Path.is_file, staged.values()):
            staging.unlink()
        raise CannotRunError(f"cannot write {path}: {exc.strerror}") from None


def refuse_existing(files: Collection[Path], fix: str) -> None:
    """Raise InputError for each file that exists, or whose directory is a file."""
    taken = [path for path in files if os.path.lexists(path)]
    taken += sorted({parent for path in files for parent in path.parents if parent in files or parent.is_file()})
    if taken:
        raise InputError(*(error("already-exists", f"{p} already exists", fix, Location(str(p))) for p in taken))


def encode_like(text: str, original: bytes) -> bytes:
    """Return text in the encoding of the original, with its byte order mark if it had one."""
    codec = json.detect_encoding(original)
    if codec in ("utf-16", "utf-32"):  # these would write the machine's byte order, not the file's
        order = "le" if original.startswith(codecs.BOM_UTF16_LE) else "be"
        return f"\ufeff{text}".encode(f"{codec}-{order}")
    return text.encode(codec)
