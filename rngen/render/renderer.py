"""A profile rendered to text, parsed back and validated."""

from collections.abc import Iterable
from typing import NamedTuple

import yaml_rs

from rngen.diagnostics.finding import Finding, InputError, error
from rngen.diagnostics.paths import Json
from rngen.diagnostics.positions import Source
from rngen.files.yaml_reader import read_manifests
from rngen.files.yaml_writer import dump
from rngen.kube.facts import ProfileFacts, WorkloadFacts
from rngen.kube.manifest import Manifest
from rngen.kube.objects import find_objects, identity_fault
from rngen.kube.validation import validate
from rngen.kube.versions import OLDEST, parse_version
from rngen.profile.merging import contributions
from rngen.profile.origin import WorkloadOrigin
from rngen.profile.profile import Profile
from rngen.profile.workload import ResolvedWorkload
from rngen.render import patches
from rngen.render.blueprint import Blueprint, Planned
from rngen.render.jobs import hashed_name
from rngen.render.kinds import DEPLOYMENT, KINDS, Kind
from rngen.render.raw_objects import keys_in_order, raw_object
from rngen.render.templates import Layout, Templates

RAW_OBJECTS = "_objects"
"""The part that holds `objects:`. No workload can have this name."""


class Part(NamedTuple):
    """A workload, or the raw objects."""

    text: str
    manifests: list[Manifest]
    findings: list[Finding]


class _Rendered(NamedTuple):
    text: str
    manifest: Manifest


class Renderer:
    def __init__(self, profile: Profile, version: int | None = None) -> None:
        self.profile = profile
        self.version = version or parse_version(profile.settings.get("kubernetesVersion", f"1.{OLDEST}"))
        directory = None
        if setters := contributions(profile.layers, ("templates",)):
            directory = profile.path_named(setters[-1][0], ("templates",), setters[-1][1])
        self._templates = Templates(directory, profile.root)

    @property
    def part_names(self) -> list[str]:
        return [*([RAW_OBJECTS] if self.profile.settings.get("objects") else []), *self.profile.workload_names]

    @property
    def facts(self) -> ProfileFacts:
        settings = self.profile.settings
        limits = {name: d["maxConnections"] for name, d in settings.get("dependencies", {}).items() if d}
        return ProfileFacts(settings.get("quota", {}), limits, settings.get("allow", {}))

    def render(self, name: str) -> Part:
        if name == RAW_OBJECTS:
            return self._raw_objects()
        try:
            part = self._workload(Blueprint(self.profile, self.profile.workload(name), self.version))
        except InputError as problem:
            part = Part("", [], list(problem.findings))
        if part.findings and self.profile.lost_values(name):
            return part._replace(findings=[finding for finding in part.findings if finding.rule != "missing-value"])
        return part

    def _raw_objects(self) -> Part:
        rendered, findings = [], list[Finding]()
        for key in keys_in_order(self.profile):
            try:
                manifest = raw_object(self.profile, key)
                rendered.append(_Rendered(dump(manifest.data), manifest))
            except InputError as problem:
                findings += problem.findings
        return self._validated(rendered, findings)

    def _workload(self, blueprint: Blueprint) -> Part:
        facts, values = _facts(blueprint.workload), blueprint.values
        by_kind: dict[Kind, list[_Rendered]] = {}
        findings: list[Finding] = []
        for kind in KINDS:
            if kind.asked_by is None or kind.asked_by in values:
                try:
                    by_kind[kind] = [
                        rendered
                        for planned in kind.plan(blueprint)
                        for rendered in _objects(blueprint, self._templates.get(kind.template), planned, facts)
                    ]
                except InputError as problem:
                    findings += problem.findings
        if findings:
            # Rules would report the objects that failed as missing. The Deployment can be judged by itself.
            return self._validated(by_kind.get(DEPLOYMENT, []), findings)
        rendered = [one for group in by_kind.values() for one in group]
        if "patches" in values:
            patches.refuse_unused(blueprint, [name for _, m in rendered for name in patches.targets_of(m.data)])
        return self._validated(rendered, blueprint.warnings)

    def _validated(self, rendered: list[_Rendered], findings: list[Finding]) -> Part:
        manifests = []
        for _, manifest in rendered:
            sound, faults = validate(manifest, self.version)
            manifests.append(sound)
            findings += faults
            if manifest.kind == "Secret":
                findings += _secret_values(manifest)
        return Part("".join(f"---\n{text}" for text, _ in rendered), manifests, findings)


def _objects(blueprint: Blueprint, layout: Layout, planned: Planned, facts: WorkloadFacts) -> list[_Rendered]:
    text = layout.render(planned.variables)
    origin = WorkloadOrigin(blueprint.profile, blueprint.name, planned.section)
    objects = []
    for own_text, data in (
        [(text, yaml_rs.loads(text, parse_datetime=False))] if layout.is_built_in else _read(text, layout)
    ):
        final = patches.patched(blueprint, data) if "patches" in blueprint.values else data
        if final is not data and (fault := identity_fault(final)):
            raise blueprint.refuse(("patches",), f"after its patches, {fault[1]}", "leave that field as it is")
        if planned.section[:1] == ("jobs",) and final["kind"] == "Job":
            final = final | {"metadata": final["metadata"] | {"name": hashed_name(final)}}
        final_text = own_text if final is data else patches.rewritten(final, own_text)
        objects.append(_Rendered(final_text, Manifest(final, origin, facts)))
    return objects


def _read(text: str, layout: Layout) -> list[tuple[str, Json]]:
    """A team's own template may give any number of objects, and must be read as kubectl reads it."""
    source = Source(f"{layout.lines[0].source.name} (rendered)", text)
    manifests, findings = find_objects(read_manifests(source))
    if findings:
        raise InputError(*findings)
    if len(manifests) == 1 and not any(line.startswith(("---", "...", "%")) for line in source.lines):
        return [(text if text.endswith("\n") else f"{text}\n", manifests[0].data)]
    return [(dump(manifest.data), manifest.data) for manifest in manifests]


def _facts(workload: ResolvedWorkload) -> WorkloadFacts:
    values = workload.values
    return WorkloadFacts(
        workload.name,
        workload.archetypes,
        values.get("startupSeconds"),
        values.get("drainSeconds"),
        values.get("connections", {}),
        values.get("allow", {}),
        values.get("autoscaling", {}).get("schedule", {}),
    )


def _secret_values(secret: Manifest) -> Iterable[Finding]:
    for field in ("data", "stringData"):
        if secret.data.get(field):
            message = f"{secret} holds values, and rngen's input and output are meant to be committed"
            fix = "create the Secret another way, such as an ExternalSecret or SealedSecret, and refer to it by name"
            location = secret.origin.locate(secret, (field,), key=True)._replace(excerpt=())
            yield error("secret-value", message, fix, location)
