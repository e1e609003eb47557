"""What edited files would do: the environments that change, and the errors that appear."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from rngen.checks.engine import check
from rngen.diagnostics.finding import CannotRunError, Finding, InputError, Location, Severity, error, new_findings
from rngen.diagnostics.positions import Source
from rngen.files.reading import Root, read_source
from rngen.inputs import Inputs, files_under
from rngen.kube.index import Index
from rngen.load import Options, load_environments, load_manifests, render_profile
from rngen.object_set import ObjectSet
from rngen.profile.loading import Chain, FileReader
from rngen.profile.profile import Profile

_EXTENDS_KEY = re.compile(r"""\bextends["']?\s*:""")


class Effects(NamedTuple):
    results: list[ObjectSet]
    """The objects after the edits: of each edited environment, each other one that changes, and the manifests."""
    also_changed: list[str]
    """The environments that change though their own files do not."""
    new_errors: list[Finding]
    to_confirm: list[Finding]
    """An error for each environment that changes because it extends an edited environment."""


def find_effects(
    targets: Sequence[Path], edited: Mapping[str, Source], paths: Sequence[str], options: Options
) -> Effects:
    """Render and check what depends on the target files, with the `edited` text, by real path, and without it."""
    effects = Effects([], [], [], [])
    inputs = Inputs([str(path) for path in targets])
    manifest_files = {document.source.name for document in inputs.manifests}
    profile_files = [path for path in targets if str(path) not in manifest_files]
    if profile_files:
        _add_environments(effects, profile_files, edited, paths, options)
    if manifest_files:
        documents = Inputs([*paths, *sorted(manifest_files)]).manifests
        sources = {document.source.name: document.source for document in documents}
        new_sources = [edited.get(os.path.realpath(name), source) for name, source in sources.items()]
        after = load_manifests(new_sources, options.version)
        effects.results.append(after)
        effects.new_errors.extend(_new_errors(load_manifests(sources.values(), options.version), after))
    return effects._replace(new_errors=list(dict.fromkeys(effects.new_errors)))


def environments_using(files: Sequence[Path], paths: Sequence[str], options: Options) -> dict[Path, ObjectSet]:
    """Render the environments that are or extend one of these files, whether or not they are among the `paths`."""
    return _environments({os.path.realpath(path): path for path in files}, paths, FileReader({}), options)


def _add_environments(
    effects: Effects, targets: list[Path], edited: Mapping[str, Source], paths: Sequence[str], options: Options
) -> None:
    old_reader, new_reader = FileReader({}), FileReader(edited)
    target_paths = {os.path.realpath(path): path for path in targets}
    environments = _environments(target_paths, paths, old_reader, options)
    edited_environments = edited.keys() & map(os.path.realpath, environments)
    for path, before in environments.items():
        chain = _chain(path, new_reader, options)
        after = _render(path, chain, options)
        effects.new_errors.extend(_new_errors(before, after))
        if os.path.realpath(path) in target_paths:
            effects.results.append(after)
        elif before.parts != after.parts or (edited and after.profile is None):
            effects.results.append(after)
            effects.also_changed.append(str(path))
            parents = [target_paths[file] for file in chain.files if file in edited_environments]
            if parents:
                effects.to_confirm.append(_other_environment(path, parents[-1], after))


def _environments(
    targets: Mapping[str, Path], paths: Sequence[str], reader: FileReader, options: Options
) -> dict[Path, ObjectSet]:
    """Render the environments that are or extend one of the target files, as they are on disk."""
    related = dict(targets)
    for path in _files_that_extend({Root.around(path, options.root).directory for path in targets.values()}):
        if not targets.keys().isdisjoint(_chain(path, reader, options).files):
            related.setdefault(os.path.realpath(path), path)
    named = [targets[real_path] for real_path in map(os.path.realpath, paths) if real_path in targets]
    files = [(path, read_source(path)) for path in related.values()]
    return load_environments(files, set(related.values()), options, named)


def _files_that_extend(roots: set[Path]) -> Iterator[Path]:
    for root in sorted(roots):
        for name in files_under(str(root)):
            try:
                text = read_source(name).text
            except (InputError, CannotRunError):
                continue  # what cannot be read as text renders no environment
            if _EXTENDS_KEY.search(text):
                yield Path(os.path.relpath(name))


def _chain(path: Path, reader: FileReader, options: Options) -> Chain:
    return Chain(path, Root.around(path, options.root), reader)


def _render(path: Path, chain: Chain, options: Options) -> ObjectSet:
    try:
        return render_profile(Profile.of(chain, options.parameters), options.version)
    except InputError as exc:
        return ObjectSet(Index([]), exc.findings, str(path))


def _new_errors(before: ObjectSet, after: ObjectSet) -> Iterator[Finding]:
    errors = _errors(after)
    if not errors:
        return
    for finding in new_findings(_errors(before), errors):
        yield finding._replace(message=f"nothing was written, as after the edit {finding.message}")


def _errors(objects: ObjectSet) -> list[Finding]:
    return [finding for finding in check(objects).findings if finding.severity is Severity.ERROR]


def _other_environment(path: Path, parent: Path, objects: ObjectSet) -> Finding:
    if objects.profile is None:
        message = f"{path} extends {parent} and may change too, but it does not render"
        location = Location(str(path))
    else:
        message = f"{path} extends {parent}, and would change too"
        location = objects.profile.files[-1].document.locate(("extends",), key=True)
    fix = f"to keep it as it is, first set the present value in {path}; to change both, add --confirm"
    return error("other-environment", message, fix, location)
