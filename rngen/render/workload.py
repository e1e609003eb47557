"""One workload as text: each kind planned, laid out by its template, and patched."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import ryaml

from rngen.data import DataPath, Json, dig
from rngen.diagnostics.finding import Finding, InputError, Location, error
from rngen.diagnostics.positions import Source
from rngen.kube.autoscalers import SCALE_TARGET
from rngen.kube.facts import WorkloadFacts
from rngen.kube.manifest import Manifest
from rngen.kube.objects import find_objects, identity_fault
from rngen.kube.workload_kinds import DEPLOYMENT, JOB
from rngen.profile.kinds import kind_of
from rngen.profile.layering.objects import merge_objects
from rngen.profile.origin import ProfileOrigin
from rngen.profile.workload import ResolvedWorkload
from rngen.render import patches
from rngen.render.context import ObjectPlan, RenderContext
from rngen.render.ignored_settings import ignored_settings
from rngen.render.migrations import Waves, claims_in_earlier_waves, in_order, waves_of
from rngen.render.origin import PlanKey
from rngen.render.raw_objects import raw_objects
from rngen.render.resources.config_files import config_files_of
from rngen.render.resources.jobs import final_name
from rngen.render.resources.planners import PLANNERS
from rngen.render.templating.environment import Templates
from rngen.yamlio.reader import read_manifests
from rngen.yamlio.writer import dump


class ObjectText(NamedTuple):
    plan: PlanKey | None
    """None for one of the workload's `objects`."""
    section: DataPath
    text: str
    portable_text: str = ""
    """The same object as rngen writes it, if `text` is from a team's template."""
    own_facts: WorkloadFacts | None = None
    """Those of one of `objects`, to which the workload's own, such as its connections, do not apply."""


class RenderedWorkload(NamedTuple):
    objects: list[ObjectText]
    findings: list[Finding]
    facts: WorkloadFacts | None = None
    """None if the workload could not be resolved."""


class PlannedWorkload(NamedTuple):
    context: RenderContext
    plans: dict[PlanKey, ObjectPlan]
    findings: list[Finding]


def plan_workload(context: RenderContext) -> PlannedWorkload:
    plans = {}
    findings: list[Finding] = []
    sections = {None, context.kind.section, *context.values}
    for number, planner in enumerate(PLANNERS):
        if planner.section in sections:
            try:
                for position, plan in enumerate(planner.plan(context)):
                    plans[PlanKey(number, position)] = plan
            except InputError as exc:
                findings += exc.findings
    return PlannedWorkload(context, plans, findings)


def render_workload(planned: PlannedWorkload, templates: Templates) -> RenderedWorkload:
    context = planned.context
    values = context.values
    objects: list[ObjectText] = []
    findings = list(planned.findings)
    for key, plan in planned.plans.items():
        try:
            objects += _render_plan(context, templates, plan, key)
        except InputError as exc:
            findings += exc.findings
    if findings:
        # Rules would report the objects that failed as missing. The workload's own can be checked by itself.
        objects = [rendered for rendered in objects if rendered.section == ()]
    elif "patches" in values or "jobs" in values or context.kind is JOB:
        objects = list(_patch_and_name_jobs(context, objects))
    if "objects" in values:
        owned, faults = raw_objects(context.profile, _with_metadata(context), context.workload)
        objects = [*map(_owned_object_text, owned), *objects]
        findings += faults
    waves = waves_of(context.profile, values)
    if waves:
        objects = list(_in_migration_order(context, waves, objects))
    facts = _facts(context.workload)
    config_files = None if findings else config_files_of(context)
    if config_files:
        facts = facts._replace(files_from_disk=config_files.sources)
    if waves:
        findings += claims_in_earlier_waves(context)
    return RenderedWorkload(objects, [*findings, *ignored_settings(context)], facts)


def parse_all(objects: Sequence[ObjectText]) -> list[Json]:
    """Parse rendered objects. What rngen writes reads the same under every YAML version, so any parser will do."""
    parsed: list[Json] = ryaml.loads_all("---\n".join([each.portable_text or each.text for each in objects]))
    return parsed


def _render_plan(context: RenderContext, templates: Templates, plan: ObjectPlan, key: PlanKey) -> list[ObjectText]:
    """Render a plan through its template. A team's own may give any number of objects."""
    name = PLANNERS[key.planner].template
    text = templates.render(name, context.without_deleted_metadata(plan))
    template = templates.get(name)
    if template.is_built_in:
        return [ObjectText(key, plan.section, text)]
    source = Source(f"{template.file} (rendered)", text if text.endswith("\n") else f"{text}\n")
    objects = _objects_in(source)
    if context.kind is not DEPLOYMENT:
        _refuse_wrong_target(context, template.file, objects)
    if len(objects) == 1 and not any(line.startswith(("---", "...", "%")) for line in source.lines):
        return [ObjectText(key, plan.section, source.text, dump(objects[0]))]
    return [ObjectText(key, plan.section, dump(data)) for data in objects]


def _refuse_wrong_target(context: RenderContext, template_file: str, objects: list[Json]) -> None:
    """Raise InputError if a team's template, written when every workload was a Deployment, scales one."""
    for data in objects:
        target = dig(data, *SCALE_TARGET)
        if dig(target, "name") == context.name and target.get("kind", DEPLOYMENT.name) == DEPLOYMENT.name:
            message = f"this template scales a Deployment, but `{context.name}` is a {context.kind.name}"
            fix = "under `scaleTargetRef`, write `kind: {{ target_kind }}` and `apiVersion: {{ target_api_version }}`"
            raise InputError(error("template", message, fix, Location(template_file)))


def _with_metadata(context: RenderContext) -> Json:
    """Return the workload's values with its labels and annotations under those of each of its `objects`."""
    values: Json = dict(context.values)
    metadata = {field: values[field] for field in ("labels", "annotations") if values.get(field)}
    if metadata:
        values["objects"] = merge_objects(context.workload.layers, {"metadata": metadata})
    return values


def _owned_object_text(manifest: Manifest) -> ObjectText:
    assert isinstance(manifest.origin, ProfileOrigin)
    return ObjectText(None, manifest.origin.prefix, dump(manifest.data), own_facts=manifest.facts)


def _objects_in(source: Source) -> list[Json]:
    manifests, findings = find_objects(read_manifests(source))
    if findings:
        raise InputError(*findings)
    return [manifest.data for manifest in manifests]


def _patch_and_name_jobs(context: RenderContext, objects: list[ObjectText]) -> Iterator[ObjectText]:
    """Apply the patches, and then name each Job after what it has become."""
    parsed = parse_all(objects)
    patches.refuse_unused(context, [target for data in parsed for target in patches.targets_of(data)])
    for rendered, data in zip(objects, parsed, strict=True):
        final = patches.patched(context, data)
        fault = identity_fault(final)
        if fault:
            raise context.refuse(("patches",), f"after its patches, {fault[1]}", "leave that field as it is")
        if rendered.section[:1] in ((), ("jobs",)) and final["kind"] == JOB.name:
            final = final | {"metadata": final["metadata"] | {"name": final_name(context, rendered.section, final)}}
        if final is data:
            yield rendered
        else:
            yield ObjectText(rendered.plan, rendered.section, patches.rewritten(final, rendered.text))


def _in_migration_order(context: RenderContext, waves: Waves, objects: list[ObjectText]) -> Iterator[ObjectText]:
    for rendered, data in zip(objects, parse_all(objects), strict=True):
        ordered = in_order(context, waves, rendered.section, data)
        if ordered is data:
            yield rendered
        else:
            yield rendered._replace(text=patches.rewritten(ordered, rendered.text), portable_text="")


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
        kind=kind_of(values).name,
    )
