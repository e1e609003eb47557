"""Settings of a whole profile on which the files of one glob disagree."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from rngen.data import DataPath, Json, dig, dotted
from rngen.diagnostics.finding import Finding, error
from rngen.profile.loading import Chain, ProfileFile
from rngen.profile.variables.syntax import REFERENCE

GLOB_CONFLICT = "glob-conflict"
_SHARED_SECTIONS = ("defaults", "overrides", "quota", "prices", "dependencies")
"""These hold for every workload of the profile, whichever file sets them."""


class _SharedSetting(NamedTuple):
    real_path: str
    value: Any
    workloads: list[Json]
    """The entries of the workloads that were written with this value in mind."""


def setting_conflicts(chain: Chain, siblings: list[list[str]]) -> Iterator[Finding]:
    """Yield an error where two siblings that each bring workloads disagree on a setting that holds for all of them.

    A sibling that brings no workload is a layer for the others, and may override them.
    """
    last_setters = {path: real_path for real_path, file in chain.files.items() for path, _ in _shared_settings(file)}
    if not last_setters:
        return
    settings: dict[DataPath, _SharedSetting] = {}
    seen: set[str] = set()
    known_workloads: set[str] = set()
    conflicts: list[tuple[DataPath, str, str]] = []
    for sibling in siblings:
        files = {real_path: chain.files[real_path] for real_path in sibling if real_path not in seen}
        seen.update(files)
        entries = {name: entry for file in files.values() for name, entry in (file.data.get("workloads") or {}).items()}
        workloads = [entry for name, entry in entries.items() if entry and name not in known_workloads]
        known_workloads.update(entries)
        for real_path, file in files.items():
            for path, value in _shared_settings(file):
                earlier = settings.get(path)
                if earlier and earlier.real_path not in sibling and workloads and _is_lost(earlier, path, value):
                    conflicts.append((path, real_path, earlier.real_path))
                settings[path] = _SharedSetting(real_path, value, workloads)
    for path, later_path, earlier_path in conflicts:
        last = settings[path]
        if last_setters[path] == last.real_path and last.workloads:  # else a stronger file chooses the value
            yield _set_twice(chain.files[later_path], chain.files[earlier_path], path)


def _shared_settings(file: ProfileFile) -> Iterator[tuple[DataPath, Any]]:
    for section in _SHARED_SECTIONS:
        if file.data.get(section):
            yield from _leaves(file.data[section], (section,))


def _leaves(value: Any, path: DataPath) -> Iterator[tuple[DataPath, Any]]:
    """Yield each value that replaces a weaker one whole. An env variable has one source, so it counts as one."""
    if type(value) is dict and path[-2:-1] != ("env",):
        for key, child in value.items():
            yield from _leaves(child, (*path, key))
    else:
        yield path, value


def _is_lost(earlier: _SharedSetting, path: DataPath, value: Any) -> bool:
    """Return whether some workload would get `value` in place of the one that its own file gives it."""
    if value == earlier.value:
        return False
    if path[0] == "defaults":
        return any(dig(workload, *path[1:]) is None for workload in earlier.workloads)
    return bool(earlier.workloads)


def _set_twice(later: ProfileFile, earlier: ProfileFile, path: DataPath) -> Finding:
    here, there = (file.document.locate(path, key=True) for file in (later, earlier))
    message = f"{there.file} and {here.file} disagree on `{dotted(path)}`, which holds for the workloads of both"
    fix = "set it once, in the file that extends them"
    if path[0] in ("defaults", "overrides"):
        fix = f"move each value to its workloads, or to an archetype of their own; or {fix}"
    return error(GLOB_CONFLICT, message, fix, here, there)


def variable_conflicts(chain: Chain, siblings: list[list[str]]) -> Iterator[Finding]:
    """Yield an error where one service's file changes a variable at the top that another file uses."""
    setters: defaultdict[str, list[ProfileFile]] = defaultdict(list)
    for file in chain.files.values():
        for name in file.data.get("vars") or ():
            setters[name].append(file)
    changed = {name: files for name, files in setters.items() if len(files) > 1}
    if not changed:
        return
    users: defaultdict[str, set[Path]] = defaultdict(set)
    first_files: dict[str, Path] = {}
    for file in chain.files.values():
        for name in REFERENCE.findall(file.document.source.text):
            users[name].add(file.path)
        for workload in file.data.get("workloads") or ():
            first_files.setdefault(workload, file.path)
    services = {chain.files[sibling[-1]].path for sibling in siblings}.intersection(first_files.values())
    for name, (*weaker, strongest) in changed.items():
        others = [file for file in weaker if file.data["vars"][name] != strongest.data["vars"][name]]
        if others and strongest.path in services and len(services) > 1 and users[name] - {strongest.path}:
            here, there = (file.document.locate(("vars", name), key=True) for file in (strongest, others[-1]))
            message = f"{here.file} changes the variable `{name}` of {there.file}, for every workload of the profile"
            fix = "move it to the `vars` of its own workloads, or set it in the file that extends them"
            yield error(GLOB_CONFLICT, message, fix, here, there)


def namespace_conflicts(chain: Chain, siblings: list[list[str]]) -> Iterator[Finding]:
    """Yield an error for each sibling whose namespace differs from that of the first."""
    extended = {real_path for sibling in siblings for real_path in sibling[:-1]}
    named = [_namespace_setter(chain, sibling) for sibling in siblings if sibling[-1] not in extended]
    setters = [real_path for real_path in named if real_path]
    if _namespace_setter(chain, list(chain.files)) not in setters:
        return  # a stronger file chooses the namespace, so the order of these does not matter
    first, *others = (chain.files[real_path] for real_path in setters)
    for other in others:
        if other.data["namespace"] != first.data["namespace"]:
            here, there = (file.document.locate(("namespace",)) for file in (other, first))
            message = f"{there.file} and {here.file} set different namespaces, but a profile has one"
            fix = "set `namespace` in the file that extends them, or give each namespace a profile of its own"
            yield error(GLOB_CONFLICT, message, fix, here, there)


def _namespace_setter(chain: Chain, real_paths: list[str]) -> str | None:
    return next((path for path in reversed(real_paths) if "namespace" in chain.files[path].data), None)
