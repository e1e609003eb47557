"""Files that are here but would be missing from a clone, or the other way round."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from rngen.diagnostics.finding import Finding, Location, Severity
from rngen.files.reading import Root
from rngen.files.submodules import empty_submodules, glob_reaches, not_checked_out
from rngen.object_set import ObjectSet

if TYPE_CHECKING:
    from rngen.profile.profile import Profile


def with_git_findings(sets: list[ObjectSet]) -> list[ObjectSet]:
    """Add a finding for each config file that git ignores, and each submodule that a glob needs and lacks."""
    if not sets:
        return sets
    from rngen.render.ignored_files import IgnoredFiles

    ignored = IgnoredFiles(loaded.index for loaded in sets)
    checked = []
    for loaded in sets:
        findings = list(loaded.findings)
        if loaded.profile:
            findings += ignored.findings(loaded.profile, loaded.index)
            findings += _submodules_in_globs(loaded.profile)
        checked.append(replace(loaded, findings=findings))
    return checked


def _submodules_in_globs(profile: "Profile") -> Iterator[Finding]:
    """Yield an error for each glob of `extends` that reaches into a submodule which is not checked out."""
    for submodule in empty_submodules(profile.root):
        for file in profile.files:
            for position, pattern in enumerate(file.data.get("extends") or ()):
                if glob_reaches(file.path.parent, pattern, submodule):
                    yield not_checked_out(submodule, Severity.ERROR, file.document.locate(("extends", position)))


def submodules_under(paths: Sequence[str]) -> Iterator[Finding]:
    """Yield a warning for each submodule in these directories that is not checked out."""
    for directory in filter(Path.is_dir, map(Path, paths)):
        root = Root.around(directory / ".gitmodules")
        for submodule in empty_submodules(root):
            if submodule.is_relative_to(directory.resolve()):
                yield not_checked_out(submodule, Severity.WARNING, Location(os.path.relpath(submodule)))
