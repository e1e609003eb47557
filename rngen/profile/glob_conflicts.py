"""Conflicts between the files of one glob, where only the order of their names would decide."""

from collections.abc import Iterator

from rngen.data import Json, dig
from rngen.diagnostics.finding import Finding, error
from rngen.kube.images import image_name
from rngen.profile.glob_settings import GLOB_CONFLICT, namespace_conflicts, setting_conflicts, variable_conflicts
from rngen.profile.layering.merging import merge
from rngen.profile.loading import Chain, ProfileFile

_DEFINING_KEYS = {"workloads": ("archetype", "image"), "archetypes": ("extends",), "objects": ("apiVersion",)}
"""An entry with none of these keys only adjusts one that is defined elsewhere."""


def glob_conflicts(chain: Chain) -> list[Finding]:
    """Return an error for each definition or setting that one file of a glob would take from another."""
    order = {real_path: position for position, real_path in enumerate(chain.files)}
    findings: list[Finding] = []
    for matches in chain.globs:
        siblings = [sorted(chain.reached_from(match), key=order.__getitem__) for match in matches if match in order]
        siblings.sort(key=lambda files: order[files[-1]])
        if len(siblings) > 1:
            findings += _redefinitions(chain, siblings)
            findings += setting_conflicts(chain, siblings)
            findings += variable_conflicts(chain, siblings)
            findings += namespace_conflicts(chain, siblings)
    return list(dict.fromkeys(findings))


def _redefinitions(chain: Chain, siblings: list[list[str]]) -> Iterator[Finding]:
    """Yield an error for each workload, archetype or object that two siblings define.

    A sibling is a matched file after those that it extends, which it may override as it likes.
    """
    definers: dict[tuple[str, str], str] = {}
    seen: set[str] = set()
    for sibling in siblings:
        for real_path in sibling:
            if real_path in seen:
                continue
            seen.add(real_path)
            file = chain.files[real_path]
            for section in _DEFINING_KEYS:
                for name, entry in (file.data.get(section) or {}).items():
                    earlier = definers.get((section, name))
                    if entry is None:
                        definers.pop((section, name), None)
                    elif earlier is None and _defining_keys(file, section, name):
                        definers[section, name] = real_path
                    elif earlier and earlier not in sibling and _redefines(file, chain.files[earlier], section, name):
                        yield _defined_twice(file, chain.files[earlier], section, name)


def _defining_keys(file: ProfileFile, section: str, name: str) -> set[str]:
    return {key for key in _DEFINING_KEYS[section] if dig(file.data, section, name, key) is not None}


def _redefines(later: ProfileFile, earlier: ProfileFile, section: str, name: str) -> bool:
    """Return whether the later entry is a definition of its own, and not an adjustment of the earlier one."""
    first, second = earlier.data[section][name], later.data[section][name]
    if not _defining_keys(later, section, name) >= _defining_keys(earlier, section, name):
        return section == "workloads" and _is_another_service(first, second)
    # Services may each declare a Namespace or an archetype that they share, as long as they agree.
    return section == "workloads" or merge(merge({}, first), second) != merge(merge({}, second), first)


def _is_another_service(first: Json, second: Json) -> bool:
    """Return whether an entry brings settings and the image of another program. Another registry or tag is not that."""
    if not first.get("image") or not second.get("image") or len(second) == 1:
        return False
    programs = {image_name(entry["image"]).rpartition("/")[2] for entry in (first, second)}
    return len(programs) > 1


def _defined_twice(later: ProfileFile, earlier: ProfileFile, section: str, name: str) -> Finding:
    here, there = (file.document.locate((section, name), key=True) for file in (later, earlier))
    message = f"`{name}` is defined in both {there.file} and {here.file}"
    fix = f"rename or remove one; if this file is meant to adjust {earlier.path.name}, list that under its `extends`"
    return error(GLOB_CONFLICT, message, fix, here, there)
