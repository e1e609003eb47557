"""Profiles rendered to text, parsed back and validated, in batches of workloads that run side by side."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Generic

from rngen.diagnostics.finding import Finding, InputError, error
from rngen.kube.index import Index
from rngen.kube.kinds import qualified
from rngen.kube.manifest import Manifest, count_kinds
from rngen.kube.objects import about, validate_all
from rngen.parallel import parallel_map
from rngen.profile.empty_keys import empty_key_findings
from rngen.profile.profile import Profile
from rngen.profile.target_version import target_version
from rngen.render.batches import Batch, BatchRenderer, Parsed, Screen, ScreeningT, index_of, parse
from rngen.render.raw_objects import raw_objects
from rngen.render.templating.team_templates import templates_of
from rngen.yamlio.writer import dump

RAW_OBJECTS = "_objects"
"""The part that holds `objects:`. No workload can have this name."""

_BATCH_SIZE = 32  # the objects of this many workloads fit in the processor's cache
_BATCHES_PER_PROCESS = 2  # fewer do not repay a process


def render(
    profiles: Sequence[Profile],
    version: int | None,
    is_live_rule: Callable[[str], bool],
    screen: Screen[ScreeningT] | None,
) -> list["RenderedProfile[ScreeningT]"]:
    """Render each profile. The batches of all of them share the machine's cores."""
    results = [RenderedProfile(profile, version, is_live_rule, screen) for profile in profiles]
    tasks = [(result, names) for result in results for names in result.names_by_batch]
    batches = parallel_map(lambda task: task[0].renderer.render(task[1]), tasks, _BATCHES_PER_PROCESS)
    for (result, _), batch in zip(tasks, batches, strict=True):
        result.add(batch)
    return results


class _Parts(Mapping[str, str]):
    """The text of each workload, and of `objects`. It is joined when it is asked for, so as not to be held twice."""

    def __init__(self) -> None:
        self.documents: dict[str, list[str]] = {}

    def __getitem__(self, name: str) -> str:
        return "".join([f"---\n{text}" for text in self.documents[name]])

    def __iter__(self) -> Iterator[str]:
        return iter(self.documents)

    def __len__(self) -> int:
        return len(self.documents)


class RenderedProfile(Generic[ScreeningT]):
    """A profile's own `objects`, and the batches of its workloads as they come in."""

    def __init__(
        self,
        profile: Profile,
        version: int | None,
        is_live_rule: Callable[[str], bool],
        screen: Screen[ScreeningT] | None,
    ) -> None:
        self.parts = _Parts()
        self.kinds: Counter[tuple[str, str]] = Counter()
        self.screenings: list[ScreeningT | None] = []
        self.names_by_batch: list[list[str]] = []
        self._profile = profile
        self._version, self._version_notes = target_version(profile, version)
        self._findings = [*profile.findings, *empty_key_findings(profile)]
        self._top_level: list[Manifest] = []
        self._manifests: dict[str, list[Manifest]] = {}
        self._unparsed: list[Batch[ScreeningT]] = []
        try:
            if profile.settings.get("objects"):
                self._add_raw_objects(screen)
            templates = templates_of(profile)
        except InputError as exc:
            self._findings += exc.findings
            return
        top_level = index_of(profile, self._version, self._top_level)
        self.renderer = BatchRenderer(profile, self._version, templates, is_live_rule, screen, top_level)
        names = list(profile.workload_names)
        self.names_by_batch = [names[start : start + _BATCH_SIZE] for start in range(0, len(names), _BATCH_SIZE)]

    @property
    def findings(self) -> list[Finding]:
        """What is wrong with it, short of the rules."""
        findings = list(self._findings)
        if self.kinds:  # a note must not pass for the reason why a profile is empty
            findings += self._version_notes
        for manifest in self._parsed_so_far():
            if qualified(manifest.kind, manifest.api_version) == "Secret":
                findings += _secret_values(manifest)
        return list(dict.fromkeys(findings))

    def add(self, batch: Batch[ScreeningT]) -> None:
        self.kinds += batch.kinds
        self.screenings.append(batch.screening)
        for name, workload in batch.workloads.items():
            self.parts.documents[name] = [rendered.text for rendered in workload.objects]
        if batch.parsed is None:
            self._unparsed.append(batch)
        else:
            self._add_objects(batch, batch.parsed)

    def index_without_clean_batches(self) -> Index:
        return index_of(self._profile, self._version, self._parsed_so_far())

    def index(self) -> Index:
        """Return an index of all its objects. Those of the clean batches are parsed again."""
        texts = [batch.workloads for batch in self._unparsed]
        for batch, parsed in zip(self._unparsed, parallel_map(parse, texts, _BATCHES_PER_PROCESS), strict=True):
            self._add_objects(batch, parsed)
        self._unparsed = []
        return index_of(self._profile, self._version, self._parsed_so_far())

    def _parsed_so_far(self) -> list[Manifest]:
        return [*self._top_level, *(manifest for name in self.parts for manifest in self._manifests.get(name, ()))]

    def _add_objects(self, batch: Batch[ScreeningT], parsed: Parsed) -> None:
        for name, workload in batch.workloads.items():
            manifests = self.renderer.manifests_of(name, workload, parsed[name])
            findings = workload.findings
            if findings and self._profile.has_refused_values(name):
                findings = [finding for finding in findings if finding.rule != "missing-value"]
            if findings and manifests:
                findings = about(manifests[0], findings)
            self._findings += findings
            self._manifests[name] = manifests if batch.is_valid else self._validated(manifests)

    def _add_raw_objects(self, screen: Screen[ScreeningT] | None) -> None:
        manifests, findings = raw_objects(self._profile, self._profile.settings)
        self.parts.documents[RAW_OBJECTS] = [dump(manifest.data) for manifest in manifests]
        self.kinds += count_kinds(manifests)
        self._findings += findings
        self._top_level = self._validated(manifests)
        if screen:
            self.screenings.append(screen(index_of(self._profile, self._version, []), self._top_level))

    def _validated(self, manifests: list[Manifest]) -> list[Manifest]:
        valid, faults = validate_all(manifests, self._version)
        self._findings += faults
        return valid


def _secret_values(secret: Manifest) -> Iterator[Finding]:
    for field in ("data", "stringData"):
        if secret.data.get(field):
            message = f"{secret} holds values, and rngen's input and output are meant to be committed"
            fix = "create the Secret another way, such as an ExternalSecret or SealedSecret, and refer to it by name"
            location = secret.origin.locate(secret, (field,), key=True)._replace(excerpt=())
            yield error("secret-value", message, fix, location)
