"""Refuses config files that git ignores. They were kept out of the repository, and the output would bring them in."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from rngen.data import DataPath, dig
from rngen.diagnostics.finding import Finding, Severity, error
from rngen.files.reading import Root
from rngen.kube.index import Index
from rngen.profile.origin import place_in_objects, place_in_workload
from rngen.profile.profile import Profile

_RULE = "ignored-file"


class IgnoredFiles:
    """Asks git about the config files of all profiles at once. Outside a work tree it asks nothing."""

    def __init__(self, indexes: Iterable[Index]) -> None:
        self._ignored: set[str] = set()
        self._unknown: set[str] = set()
        by_work_tree = defaultdict(list)
        for file in {file for index in indexes for _, _, file in _files_from_disk(index)}:
            by_work_tree[Root.around(Path(file)).directory].append(file)
        for top, files in by_work_tree.items():
            if (top / ".git").exists():
                self._ask_git(top, files)

    def findings(self, profile: Profile, index: Index) -> Iterator[Finding]:
        for workload, path, file in _files_from_disk(index):
            if file not in self._ignored and file not in self._unknown:
                continue
            if path[0] == "objects":
                place = place_in_objects(profile.workload(workload).layers if workload else profile.layers, path)
            else:
                place = place_in_workload(profile.workload(workload), path)
            location = place.locate()
            name = Path(file).relative_to(Root.around(Path(file)).directory).as_posix()
            if file in self._ignored:
                written = dig(place.layer.data, *place.path)
                is_link = profile.path_named(place.layer, place.path, written).is_symlink()
                link = f", which `{written}` links to" if is_link else ""
                message = f"git ignores `{name}`{link}, and rendering would copy it into a ConfigMap"
                fix = "if it is private, put it in a Secret and mount that; otherwise track it with `git add --force`"
                yield error(_RULE, message, fix, location)
            else:
                message = (
                    f"git is missing or cannot read this repository, so it is not known whether it ignores `{name}`"
                )
                yield Finding(_RULE, Severity.NOTE, message, "run rngen where `git status` works", location)

    def _ask_git(self, top: Path, files: list[str]) -> None:
        from rngen.files.git import attempt_git

        try:
            code, ignored, _ = attempt_git(top, "check-ignore", "-z", "--stdin", stdin="\0".join(files))
        except OSError:
            self._unknown.update(files)
            return
        self._ignored.update(ignored.split("\0"))
        if code not in (0, 1):  # 1 says that none is ignored
            self._unknown.update(files)


def _files_from_disk(index: Index) -> list[tuple[str, DataPath, str]]:
    """Return each file's workload, the path of the `file` that names it, and its real path."""
    all_facts = (manifest.facts for manifest in index.of_kind("ConfigMap"))
    return list(dict.fromkeys((facts.name, *file) for facts in all_facts for file in facts.files_from_disk.items()))
