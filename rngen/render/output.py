"""The output directory of one profile. An index in it says which files are rngen's to replace and remove."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from rngen.diagnostics.finding import CannotRunError, InputError, Location, error
from rngen.files.reading import Root, read_bytes
from rngen.files.writing import STAGING_SUFFIX, write_files
from rngen.yamlio.writer import dump

INDEX = ".rngen-index"
KUSTOMIZATION = "kustomization.yaml"
HEADER = b"# Rendered by rngen. Edit the profile, not this file.\n"
_INDEX_FORMAT = "rngen-index 1"
_REPOSITORY_PREFIX = "repository "


class FileChange(NamedTuple):
    path: Path
    old: bytes | None
    new: bytes | None


class OutputIndex(NamedTuple):
    """The contents of a directory's index file."""

    profile: str = ""
    """Relative to the root."""
    files: frozenset[str] = frozenset()
    repository: str = ""
    """The first commit of the profile's repository, if the directory is outside it."""

    def encode(self) -> bytes:
        lines = [_INDEX_FORMAT, self.profile, *sorted(self.files)]
        if self.repository:
            lines.append(_REPOSITORY_PREFIX + self.repository)  # older releases skip a line that names no file
        return "".join(f"{line}\n" for line in lines).encode()


class Update(NamedTuple):
    directory: Path
    changes: list[FileChange]
    before: OutputIndex
    after: OutputIndex

    def needs_guard(self, *, is_partial: bool) -> bool:
        """Return whether the update replaces a file, or adds only a part of a profile to files that stay."""
        if is_partial and self.before.files:
            return bool(self.changes)
        return any(change.old for change in self.changes)

    def with_owner(self, profile: Path) -> "Update":
        """Record the profile's repository, if the directory is outside it. Raise InputError if another wrote there."""
        work_tree = Root.around(profile).directory
        if not (work_tree / ".git").exists() or Root.around(self.directory / INDEX).directory == work_tree:
            return self
        from rngen.files.git import first_commits

        commits = first_commits(work_tree)
        if commits is None:
            return self
        owner = self.before.repository
        if owner and owner not in commits:
            message = f"{self.directory} holds the output of another repository, whose first commit is {owner[:12]}"
            fix = "render to another directory; to take this one over, delete the index's `repository` line"
            raise _refuse(self.directory / INDEX, message, fix)
        return self._replace(after=self.after._replace(repository=owner or next(iter(commits), "")))

    def apply(self) -> None:
        """Write and remove the files. Meanwhile the index lists old and new ones, so a kill loses track of none."""
        index = self.directory / INDEX
        during = self.after._replace(files=self.before.files | self.after.files)
        files = {change.path: change.new for change in self.changes if change.new is not None}
        if during != self.before:
            files = {index: during.encode()} | files
        write_files(files)
        for change in self.changes:
            if change.new is None:
                change.path.unlink()
        if during != self.after:
            write_files({index: self.after.encode()})
        for left_by_a_kill in self.directory.glob(f".*{STAGING_SUFFIX}"):
            left_by_a_kill.unlink()


def plan_update(
    directory: Path, profile: Path, root: Root, parts: Mapping[str, str], *, kustomize: bool, only: Sequence[str] = ()
) -> Update:
    """Return what must change for a directory to hold these parts. With `only`, its other files stay."""
    if directory.is_symlink() or root.is_escaped_by_link(directory):
        raise CannotRunError(f"{directory} is reached through a link; give -o the real directory")
    before = _read_index(directory)
    source = name_in(root, profile)
    if before.profile not in ("", source) and (root.directory / before.profile).exists():
        message = f"{directory} holds the output of {before.profile}"
        raise _refuse(directory / INDEX, message, "render this profile to another directory, or rename it")
    wanted = {f"{name}.yaml": HEADER + text.encode() for name, text in parts.items() if not only or name in only}
    if KUSTOMIZATION in wanted:
        raise _refuse(profile, "a workload named `kustomization` would turn the directory into one", "rename it")
    kept = before.files if only else frozenset[str]()
    if kustomize or KUSTOMIZATION in kept:
        wanted[KUSTOMIZATION] = _kustomization(sorted((kept | wanted.keys()) - {KUSTOMIZATION}))
    changes = []
    for name in [*wanted, *sorted(before.files - kept - wanted.keys())]:
        path = directory / name
        new = wanted.get(name)
        old = read_bytes(path).replace(b"\r\n", b"\n") if path.is_file() else None  # as git checks it out on Windows
        if path.is_symlink() or path.is_dir() or (old and not old.startswith(HEADER.rstrip())):
            if new is None:
                continue
            if name not in before.files or not old or path.is_symlink():
                raise _refuse(path, f"{path} was not written by rngen", "move it away, or render to another directory")
        if old != new:
            changes.append(FileChange(path, old, new))
    return Update(directory, changes, before, OutputIndex(source, kept | frozenset(wanted), before.repository))


def refuse_overlaps(output: Path, environments: Mapping[Path, str]) -> None:
    """Raise CannotRunError if one profile's directory would be another's, or inside it."""
    by_environment: dict[str, Path] = {}
    for path, environment in environments.items():
        other = by_environment.setdefault(environment.casefold(), path)
        if other != path:
            fix = "give each an `environment` of its own"
            raise CannotRunError(f"{other} and {path} would both go to {output / environment}; {fix}")
    for environment, path in by_environment.items():
        for parent in Path(environment).parents:
            outer = by_environment.get(parent.as_posix())
            if outer:
                message = f"the output of {path} would be inside that of {outer}, and be applied with it"
                raise CannotRunError(f"{message}; give one of them another `environment`")


def rendered_profiles(output: Path) -> set[str]:
    """Return the profiles whose output is under a directory, each by its path from its root."""
    return {_read_index(index.parent).profile for index in output.rglob(INDEX)}


def name_in(root: Root, profile: Path) -> str:
    return Path(os.path.relpath(os.path.realpath(profile), root.directory)).as_posix()


def _read_index(directory: Path) -> OutputIndex:
    path = directory / INDEX
    if not path.is_file():
        return OutputIndex()
    lines = read_bytes(path).decode(errors="replace").splitlines()
    if lines[:1] != [_INDEX_FORMAT] or len(lines) < 2:
        raise _refuse(path, "this version of rngen cannot read this index", "upgrade rngen, or delete the index")
    # An index can come from a pull request, so it may name nothing but the files beside it.
    files = frozenset(name for name in lines[2:] if name.endswith(".yaml") and Path(name).name == name)
    owners = (line for line in lines[2:] if line.startswith(_REPOSITORY_PREFIX) and line not in files)
    return OutputIndex(lines[1], files, next(owners, "").removeprefix(_REPOSITORY_PREFIX))


def _kustomization(resources: list[str]) -> bytes:
    body = {"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization", "resources": resources}
    return HEADER + dump(body).encode()


def _refuse(path: Path, message: str, fix: str) -> InputError:
    return InputError(error("output-directory", message, fix, Location(str(path))))
