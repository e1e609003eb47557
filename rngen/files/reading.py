"""Text files, read within a size limit and, for profiles, only inside the root."""

import json
import os
import sys
from pathlib import Path
from typing import BinaryIO

from rngen.diagnostics.finding import CannotRunError, InputError, Location, error
from rngen.diagnostics.positions import Source
from rngen.files.limits import MAX_FILE_BYTES

STDIN = "-"


def read_source(path: Path | str) -> Source:
    """Read a file, or standard input for `-`, as text."""
    if path == STDIN:
        if sys.stdin is None:
            raise CannotRunError("cannot read `-`: standard input is closed")
        return decode("<stdin>", _read_limited("<stdin>", sys.stdin.buffer))
    return decode(str(path), read_bytes(Path(path)))


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as stream:
            return _read_limited(str(path), stream)
    except OSError as exc:
        raise CannotRunError(f"cannot read {path}: {exc.strerror}") from None


def decode(name: str, data: bytes) -> Source:
    try:
        return Source(name, data.decode(json.detect_encoding(data)))
    except UnicodeDecodeError as exc:
        place = Location(name, data.count(b"\n", 0, exc.start) + 1)
        message = f"this line is not valid {exc.encoding.upper()} text"
        raise InputError(error("encoding", message, "save the file as UTF-8", place)) from None


def _read_limited(name: str, stream: BinaryIO) -> bytes:
    data = bytearray()
    while chunk := stream.read(2**16):
        data += chunk
        if len(data) > MAX_FILE_BYTES:
            message = f"the file is larger than {MAX_FILE_BYTES // 2**20} MiB"
            raise InputError(error("limit", message, "split it into smaller files", Location(name)))
    return bytes(data)


class Root:
    """The directory outside which a profile may read nothing."""

    def __init__(self, directory: Path) -> None:
        self.directory = Path(os.path.realpath(directory))

    @classmethod
    def around(cls, path: Path, given: Path | None = None) -> "Root":
        """Return the directory given with --root, else the git work tree around a file, else the file's directory."""
        if given:
            return cls(given)
        directory = Path(os.path.realpath(path.parent))
        work_trees = (parent for parent in (directory, *directory.parents) if (parent / ".git").exists())
        return cls(next(work_trees, directory))

    def contains(self, path: Path) -> bool:
        """Return whether a path, with its links followed, is inside the root and not among git's own files."""
        return "\0" not in str(path) and self.contains_real_path(os.path.realpath(path))

    def is_escaped_by_link(self, path: Path) -> bool:
        """Return whether a path from the command line looks as if it were inside, but a link takes it out."""
        as_named = os.path.abspath(path)  # noqa: PTH100
        if as_named.startswith(("/dev/", "/proc/")):  # such as a shell's process substitution
            return False
        return self.contains_real_path(as_named) and not self.contains(path)

    def contains_real_path(self, real_path: str) -> bool:
        parts = Path(real_path).parts
        top = self.directory.parts
        return parts[: len(top)] == top and ".git" not in (part.lower() for part in parts[len(top) :])
