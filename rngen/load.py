"""The one way from a PATH to an object index."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rngen.checks.registry import Rule, Stage, leaves_objects_unread, stage_of
from rngen.data import Json
from rngen.diagnostics.finding import Finding, InputError, Location, error, has_errors
from rngen.diagnostics.positions import Document, Source
from rngen.files.reading import Root
from rngen.git_findings import submodules_under, with_git_findings
from rngen.inputs import Inputs
from rngen.kube.autoscalers import AUTOSCALER_KINDS
from rngen.kube.index import Index
from rngen.kube.objects import find_objects, validate_all
from rngen.kube.workload_kinds import WORKLOAD_KINDS
from rngen.object_set import ObjectSet
from rngen.profile.parameters import NO_PARAMETERS, Parameters
from rngen.yamlio.reader import read_manifests

if TYPE_CHECKING:
    from rngen.profile.environments import Candidate
    from rngen.profile.profile import Profile

# The profile machinery is imported where it is used: a run on manifests alone starts much sooner without it.

_BUDGET_KINDS = ("ResourceQuota", "LimitRange")


class Options(NamedTuple):
    version: int | None = None
    """Wins over a profile's `kubernetesVersion`."""
    root: Path | None = None
    parameters: Parameters = NO_PARAMETERS
    screen_with: Sequence[Rule] = ()
    """The rules that `check` is going to run. They then run on each batch of workloads where it is rendered.

    A set's `index` has only the objects that are left to check.
    """


def load(paths: Sequence[str], options: Options) -> list[ObjectSet]:
    """Load each environment as a set of its own, then the manifests as one. An unreadable file becomes a finding."""
    inputs = Inputs(paths)
    environments = load_environments(inputs.profiles, inputs.maybe_layers, options) if inputs.profiles else {}
    sets = with_git_findings(list(environments.values()))
    layers = [str(path) for path, _ in inputs.profiles if path not in environments]
    if inputs.manifests or inputs.findings or not sets:
        sets.append(_load_documents(inputs.manifests, options.version, inputs.findings))
    findings = [*sets[-1].findings, *submodules_under(paths)]
    return [*sets[:-1], replace(sets[-1], findings=findings, skipped=inputs.skipped, layers=layers)]


def load_valid(paths: Sequence[str], options: Options, *, every_workload: bool = True) -> list[ObjectSet]:
    """Load as `load` does, and raise InputError on an error that bears on how workloads scale.

    One in an Ingress or a ConfigMap does not. Without `every_workload`, the caller checks the workloads that it uses.
    """
    sets = load(paths, options)
    kinds = {*AUTOSCALER_KINDS, *_BUDGET_KINDS, *(WORKLOAD_KINDS if every_workload else ())}
    findings = dict.fromkeys(finding for loaded in sets for finding in loaded.findings if _may_concern(finding, kinds))
    if has_errors(findings):
        raise InputError(*findings)
    return sets


def _may_concern(finding: Finding, kinds: Collection[str]) -> bool:
    """Return whether a finding may be about an object of these kinds. A misspelt kind may be any."""
    subject = finding.subject
    if subject is None or leaves_objects_unread(finding):
        return True
    return subject.kind in kinds or subject.field == "kind"


def load_manifests(sources: Iterable[Source], version: int | None) -> ObjectSet:
    return _load_documents([document for source in sources for document in read_manifests(source)], version)


def load_profile(path: Path, options: Options, overlay: Json | None = None, source: Source | None = None) -> ObjectSet:
    """Load one profile. `source` stands in for the file's text, and `overlay` is one more layer on top of it."""
    from rngen.profile.profile import Profile

    try:
        profile = Profile.read(path, options.root, source, options.parameters)
    except InputError as exc:
        return _unreadable(path, exc)
    loaded = render_profile(profile.with_overlay(overlay) if overlay else profile, options.version)
    return with_git_findings([loaded])[0]


def load_profiles(sources: Mapping[Path, Source | None], options: Options) -> list[ObjectSet]:
    """Load several profiles side by side. A file that they share is read once."""
    from rngen.profile.environments import read_named

    return with_git_findings(_render_candidates(read_named(sources, options.root, options.parameters), options))


def load_directories(paths: Sequence[Path], rendered: Collection[str], options: Options) -> dict[Path, ObjectSet]:
    """Load the environments behind some files and directories. Raise InputError if there is none, or a bad file.

    `rendered` names files that are known to be environments, each by its path from its root.
    """
    from rngen.render.output import name_in

    inputs = Inputs(list(map(str, paths)))
    if inputs.findings:
        raise InputError(*inputs.findings)
    known = {
        path for path in inputs.maybe_layers if rendered and name_in(Root.around(path, options.root), path) in rendered
    }
    maybe_layers = inputs.maybe_layers - known
    environments = {
        path: loaded
        for path, loaded in load_environments(inputs.profiles, maybe_layers, options).items()
        if loaded.parts or loaded.findings or path not in maybe_layers  # else it has only archetypes or defaults
    }
    for path in paths:
        if not any(found.resolve().is_relative_to(path.resolve()) for found in environments):
            fix = "name a file with `workloads` or `extends`, or the directory that holds it"
            raise InputError(error("missing-value", "there is no environment here", fix, Location(str(path))))
    return dict(zip(environments, with_git_findings(list(environments.values())), strict=True))


def render_profile(profile: "Profile", version: int | None) -> ObjectSet:
    """Render a profile that has been read."""
    return next(render_profiles([profile], Options(version)))


def _render_candidates(candidates: Sequence["Candidate"], options: Options) -> list[ObjectSet]:
    profiles = [candidate.profile for candidate in candidates if not isinstance(candidate.profile, InputError)]
    rendered = render_profiles(profiles, options)
    sets = []
    for candidate in candidates:
        if isinstance(candidate.profile, InputError):
            sets.append(_unreadable(candidate.path, candidate.profile))
        else:
            sets.append(next(rendered))
    return sets


def render_profiles(profiles: Sequence["Profile"], options: Options) -> Iterator[ObjectSet]:
    """Render profiles that have been read, side by side."""
    from rngen.checks.screening import screen_for, settle
    from rngen.render.pipeline import render

    results = render(profiles, options.version, _is_live_rule, screen_for(options.screen_with))
    for profile, result in zip(profiles, results, strict=True):
        index, screened = settle(result)
        yield ObjectSet(index, result.findings, profile.name, profile, result.parts, screened=screened)


def _is_live_rule(name: str) -> bool:
    return stage_of(name) is Stage.LIVE


def _unreadable(path: Path, exc: InputError) -> ObjectSet:
    return ObjectSet(Index([]), exc.findings, str(path))


def load_environments(
    files: Sequence[tuple[Path, Source]],
    maybe_layers: Collection[Path],
    options: Options,
    edited: Collection[Path] = (),
) -> dict[Path, ObjectSet]:
    """Render the files that are environments, and leave out those that are only layers."""
    from rngen.profile.environments import find_candidates

    candidates = list(find_candidates(files, maybe_layers, options.root, edited, options.parameters))
    return {
        candidate.path: loaded
        for candidate, loaded in zip(candidates, _render_candidates(candidates, options), strict=True)
        if candidate.is_environment(loaded.findings, has_objects=bool(loaded.parts))
    }


def _load_documents(
    documents: Iterable[Document], version: int | None, unreadable: Sequence[Finding] = ()
) -> ObjectSet:
    written, findings = find_objects(documents)
    manifests, faults = validate_all(written, version)
    return ObjectSet(Index(manifests, version), [*unreadable, *findings, *faults])
