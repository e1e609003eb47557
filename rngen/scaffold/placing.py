"""Puts generated files in their places: all of them or none, and never over another."""

from collections.abc import Mapping
from pathlib import Path

from rngen.diagnostics.finding import InputError, Location, error
from rngen.files.reading import Root
from rngen.files.writing import write_files
from rngen.scaffold.template import File

Files = Mapping[Path, File]


def under(directory: Path, files: Files) -> Files:
    """Return the files with their paths in a directory. Raise InputError for one that would land outside it."""
    root = Root(directory)
    for path in files:
        if "\0" in str(path) or ".." in path.parts or not root.contains(directory / path):
            message = f"`{path}` would be written outside {root.directory}, or among git's own files"
            fix = "correct the answer, the template or the link that leads there"
            raise InputError(error("outside-root", message, fix, Location(str(directory))))
    return {directory / path: file for path, file in files.items()}


def write(files: Files) -> None:
    write_files({path: file.content for path, file in files.items()})
    for path, file in files.items():
        if file.is_executable:
            mode = path.stat().st_mode
            path.chmod(mode | (mode & 0o444) >> 2)
