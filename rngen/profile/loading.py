"""A profile's file and all that it extends, read and validated, weakest first."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from rngen.data import DataPath, Json
from rngen.diagnostics.finding import CannotRunError, Finding, InputError, Location, Severity, error
from rngen.diagnostics.positions import Document, Source
from rngen.diagnostics.wording import closest
from rngen.files.limits import MAX_EXTENDS_DEPTH
from rngen.files.reading import Root, read_source
from rngen.files.submodules import empty_submodules, not_checked_out
from rngen.kube.objects import looks_like_object
from rngen.profile.pieces import read_in_pieces
from rngen.profile.schema.validator import validate_layer
from rngen.yamlio.reader import read_authored

_WILDCARD = re.compile(r"[*?[]")


class ProfileFile(NamedTuple):
    path: Path
    document: Document
    data: Json
    findings: list[Finding]
    refused: list[DataPath]


def parse_file(path: Path, source: Source) -> ProfileFile:
    """Parse and validate one file, without those that it extends. Raises InputError if it is not a profile at all."""
    long_file = read_in_pieces(source)
    if long_file:
        return ProfileFile(path, *long_file, findings=[], refused=[])
    documents = read_authored(source) or [Document(Source(source.name, "{}"), {})]
    if looks_like_object(documents[0].data):
        fix = "use `rngen check` on manifests, or make a profile of them with `rngen import`"
        raise InputError(error("bad-value", "this is a manifest, not a profile", fix, documents[0].locate(())))
    if len(documents) > 1:
        message = "a profile file holds one YAML document, and this is a second"
        fix = "join the two, or move this one to a file of its own and list that under `extends`"
        raise InputError(error("bad-value", message, fix, documents[1].locate(())))
    return ProfileFile(path, documents[0], *validate_layer(documents[0]))


def refuse_outside(root: Root, written: str, location: Location) -> InputError:
    fix = "move it inside, or name a wider directory with --root"
    return InputError(error("outside-root", f"`{written}` is outside the root, {root.directory}", fix, location))


def refuse_nul(location: Location) -> InputError:
    fix = "write the path with `/`: in double quotes, `\\0` stands for that character"
    return InputError(error("bad-value", "this path holds a NUL character", fix, location))


def missing_file(path: Path, written: str, location: Location) -> InputError:
    for submodule in empty_submodules(Root.around(path)):
        if Path(os.path.realpath(path)).is_relative_to(submodule):
            return InputError(not_checked_out(submodule, Severity.ERROR, location))
    match = None
    if os.path.isdir(path.parent):  # noqa: PTH112
        match = closest(path.name, os.listdir(path.parent))  # noqa: PTH208
    fix = f"did you mean `{match}`?" if match else "write a path relative to this file"
    return InputError(error("missing-file", f"there is no file `{written}`", fix, location))


class FileReader:
    """A cache that reads each file once, however many profiles extend it."""

    def __init__(self, sources: Mapping[str, Source]) -> None:
        self._sources = sources
        """Text that is already at hand, by real path."""
        self._parsed: dict[tuple[str, str], ProfileFile | InputError] = {}

    def read(self, path: Path, real_path: str) -> ProfileFile:
        # Through a link, a file has another name, and other neighbours for its relative paths.
        key = (real_path, os.path.abspath(path))  # noqa: PTH100
        if key not in self._parsed:
            try:
                source = self._sources.get(real_path) or read_source(path)
                self._parsed[key] = parse_file(path, Source(os.path.normpath(source.name), source.text))
            except InputError as exc:
                self._parsed[key] = exc
        parsed = self._parsed[key]
        if isinstance(parsed, InputError):
            raise parsed
        return parsed


class Chain:
    """A profile's file and all that it extends. `unreadable` has a finding for each that could not be read."""

    def __init__(self, path: Path, root: Root, reader: FileReader) -> None:
        self.files: dict[str, ProfileFile] = {}
        self.unreadable: list[Finding] = []
        self.empty_globs: list[str] = []
        self.broken: list[str] = []
        """The real paths of the files that are there but could not be parsed."""
        self.globs: list[list[str]] = []
        """For each pattern with several matches, their real paths."""
        self.globbed_directories: set[Path] = set()
        """Where its patterns start, as real paths."""
        self._extended: defaultdict[str, list[str]] = defaultdict(list)
        self.root = root
        self._reader = reader
        if root.is_escaped_by_link(path):
            self.unreadable += refuse_outside(root, str(path), Location(str(path))).findings
        else:
            self._add(path, [os.path.realpath(path)])

    def reached_from(self, real_path: str) -> set[str]:
        """Return the real paths of a file and of all that it extends, at any depth."""
        reached = set()
        pending = [real_path]
        while pending:
            current = pending.pop()
            if current not in reached:
                reached.add(current)
                pending += self._extended.get(current, ())
        return reached

    def _add(self, own_path: Path, trail: list[str]) -> None:
        """Add a file after those that it extends. `trail` has the real paths that lead to it, ending with its own."""
        try:
            file = self._reader.read(own_path, trail[-1])
        except InputError as exc:
            self.unreadable += exc.findings
            self.broken.append(trail[-1])
            return
        for position, pattern in enumerate(file.data.get("extends") or ()):
            try:
                paths = self._matches(file, position, pattern)
            except InputError as exc:
                self.unreadable += exc.findings
                continue
            extended = self._extended[trail[-1]]
            first_match = len(extended)
            for path in paths:
                try:
                    self._extend(file, position, path, trail)
                except InputError as exc:
                    self.unreadable += exc.findings
            if len(paths) > 1:
                self.globs.append(extended[first_match:])
        self.files[trail[-1]] = file

    def _extend(self, file: ProfileFile, position: int, path: Path, trail: list[str]) -> None:
        real_path = os.path.realpath(path)
        pattern = file.data["extends"][position]
        if real_path == trail[-1] and _WILDCARD.search(pattern):
            return
        self._extended[trail[-1]].append(real_path)
        if real_path in self.files:
            return
        if not self.root.contains_real_path(real_path):
            raise refuse_outside(self.root, os.path.normpath(path), _extends_location(file, position))
        if real_path in trail:
            cycle = " -> ".join(Path(step).name for step in [*trail[trail.index(real_path) :], real_path])
            message = f"these files extend each other: {cycle}"
            raise InputError(
                error("extends-cycle", message, "remove one of the steps", _extends_location(file, position))
            )
        if len(trail) > MAX_EXTENDS_DEPTH:
            message = f"`extends` goes more than {MAX_EXTENDS_DEPTH} files deep"
            raise InputError(
                error("limit", message, "list the files side by side instead", _extends_location(file, position))
            )
        if os.path.isdir(real_path):  # noqa: PTH112
            fix = f"for the files in it, write `{os.path.normpath(pattern)}/*.yaml`"
            raise InputError(
                error("missing-file", f"`{path.name}` is a directory", fix, _extends_location(file, position))
            )
        if not os.path.isfile(real_path):  # noqa: PTH113
            raise missing_file(path, pattern, _extends_location(file, position))
        self._add(path, [*trail, real_path])

    def _matches(self, file: ProfileFile, position: int, pattern: str) -> list[Path]:
        """Return the paths that one entry of `extends` names."""
        if "\0" in pattern:
            raise refuse_nul(_extends_location(file, position))
        parts = Path(pattern.replace("\\", "/")).parts
        fixed = list(takewhile(lambda part: not _WILDCARD.search(part), parts))
        base = file.path.parent.joinpath(*fixed)
        rest = parts[len(fixed) :]
        if not rest:
            return [base]
        if ".." in rest or not self.root.contains(base):
            raise refuse_outside(self.root, pattern, _extends_location(file, position))
        self.globbed_directories.add(base.resolve())
        try:
            found = sorted(path for path in base.glob("/".join(rest)) if not path.name.startswith("."))
        except ValueError:
            found = []
        except OSError as exc:
            raise CannotRunError(f"cannot list {base}: {exc.strerror}") from None
        if not found:
            self.empty_globs.append(pattern)
            # Rendering on without these files would tell a GitOps controller to delete their workloads.
            fix = "write a pattern relative to this file, or remove it"
            raise InputError(
                error("missing-file", f"no file matches `{pattern}`", fix, _extends_location(file, position))
            )
        return found


def _extends_location(file: ProfileFile, position: int) -> Location:
    return file.document.locate(("extends", position))
