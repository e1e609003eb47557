"""Where a PATH was at a git revision, if it has been moved since."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from rngen.files.git import git
from rngen.inputs import files_under


class Moves(NamedTuple):
    old_path: Path | None
    deleted: list[Path]
    """The files that have gone, and that git cannot follow. All paths are relative to the work tree."""


def find_moves(top: Path, tree: str, path: Path) -> Moves:
    """Find the old place of a path that a tree lacks, by git's renames or else by the names of deleted files."""
    listing = git(top, "diff-index", "--find-renames", "--diff-filter=DR", "--name-status", "-z", tree, "--")
    fields = iter(listing.split("\0")[:-1])
    renamed_from: dict[Path, Path] = {}
    deleted: list[Path] = []
    for status in fields:
        source = Path(next(fields))
        if status == "D":
            deleted.append(source)
        else:
            renamed_from[top / next(fields)] = source
    deleted_by_name = {source.name: source for source in deleted}
    old_paths: Counter[Path] = Counter()
    for file in map(Path, files_under(str(path))):
        old_file = renamed_from.get(file) or deleted_by_name.get(file.name)
        depth = len(file.relative_to(path).parts)
        if old_file and depth <= len(old_file.parts):
            old_paths[(old_file, *old_file.parents)[depth]] += 1
    return Moves(max(old_paths, key=old_paths.__getitem__, default=None), deleted)
