"""The repository that a new service joins."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from rngen.checks.engine import check
from rngen.data import dig
from rngen.diagnostics.finding import CannotRunError, Finding, InputError, Severity, error
from rngen.diagnostics.positions import Source
from rngen.diagnostics.validation import BadValueError
from rngen.files.reading import Root
from rngen.inputs import Inputs
from rngen.load import render_profile
from rngen.profile.environments import find_candidates
from rngen.profile.loading import Chain, FileReader, parse_file
from rngen.profile.profile import Profile
from rngen.profile.workload import ResolvedWorkload

PROFILES = "profiles"
SERVICES = Path(PROFILES, "services")
_EXTENDS_LINE = re.compile(r"^extends *:", re.MULTILINE)
_SCHEMA_LINE = re.compile(r"^# *yaml-language-server: *\$schema=(\S+)", re.MULTILINE)


def find_repository() -> Path:
    """Return the nearest directory with `profiles/`, from the working directory up to its git work tree's top."""
    here = Path.cwd()
    for directory in (here, *here.parents):
        if (directory / PROFILES).is_dir():
            return Path(os.path.relpath(directory))
        if (directory / ".git").exists():
            break
    raise CannotRunError(f"there is no {PROFILES}/ here or above; run `rngen init` first, or give --repository")


class Environments:
    """The environments under `profiles/`. One in a folder, such as a region's, extends other files."""

    def __init__(self, repository: Path) -> None:
        self.repository = repository
        top = repository / PROFILES
        inputs = Inputs(sorted(str(path) for path in top.glob("[!.]*.y*ml")))
        folders = (path for path in sorted(top.glob("[!.]*")) if path.is_dir() and path != repository / SERVICES)
        in_folders = Inputs(list(map(str, folders))).profiles
        files = [(path, source) for path, source in in_folders if _EXTENDS_LINE.search(source.text)] + inputs.profiles
        root = Root.around(top / SERVICES.name)
        self.profiles: list[Profile] = []
        found = {path for path, _ in files}
        for path, profile, is_extended, _ in find_candidates(files, found, root.directory):
            if isinstance(profile, InputError):
                if not is_extended:
                    self.profiles.append(_without_services(path, root, profile))
            elif profile.workload_names or not is_extended:
                self.profiles.append(profile)
        self.profiles.sort(key=lambda profile: profile.files[-1].path)
        self._checked = self.profiles or [Profile([parse_file(Path(), Source("", "{}"))], Root(repository))]

    def refuse_taken(self, name: str) -> None:
        for profile in self.profiles:
            if name in profile.workload_names:
                file = next(file for file in profile.files if dig(file.data, "workloads", name) is not None)
                location = file.document.locate(("workloads", name), key=True)
                raise InputError(error("already-exists", f"`{name}` already exists", "choose another name", location))

    def plain_workloads(self, name: str, archetype: str, variables: Mapping[str, str]) -> list[ResolvedWorkload]:
        """Return, for each environment, a workload that sets nothing but its archetype and these variables."""
        own_variables = {"vars": dict(variables)} if variables else {}
        try:
            overlay = {"workloads": {name: {"archetype": archetype, **own_variables}}}
            return [profile.with_overlay(overlay).workload(name) for profile in self._checked]
        except InputError as exc:
            raise BadValueError(exc.findings[0].message, exc.findings[0].fix) from None

    def with_files(self, sources: Mapping[Path, Source]) -> list[Profile]:
        """Return each environment with these files as its weakest layers."""
        files = [parse_file(path, source) for path, source in sources.items()]
        return [Profile([*files, *profile.files], profile.root) for profile in self._checked]

    def findings_added_by(self, changed: list[Profile]) -> list[Finding]:
        """Return the findings that the changed profiles have and the present ones do not."""
        after = _findings(changed)
        if not after:
            return []
        before = set(_findings(self._checked))
        return [finding for finding in after if finding not in before]

    def schema_for_services(self) -> str:
        """Return the editor schema that the environments name, as a service's file would name it."""
        for file in (profile.files[-1] for profile in self.profiles):
            line = _SCHEMA_LINE.search(file.document.source.text)
            if not line:
                continue
            if "://" in line[1] or line[1].startswith("/"):
                return line[1]
            return Path(os.path.relpath(file.path.parent / line[1], self.repository / SERVICES)).as_posix()
        return ""

    def missing(self, name: str) -> Iterator[str]:
        """Yield the names of the environments that lack a workload."""
        return (profile.name for profile in self.profiles if name not in profile.workload_names)


def _without_services(path: Path, root: Root, exc: InputError) -> Profile:
    """Return a profile whose only fault is an empty `services/` glob, which a first service fixes. Else raise."""
    chain = Chain(path, root, FileReader({}))
    missing_services = [pattern for pattern in chain.empty_globs if Path(pattern).parent.name == SERVICES.name]
    if len(missing_services) < len(exc.findings):
        raise exc
    return Profile(list(chain.files.values()), chain.root)


def _findings(profiles: list[Profile]) -> list[Finding]:
    findings = []
    for profile in profiles:
        loaded = render_profile(profile, None)
        findings += check(loaded).findings
    return [finding for finding in dict.fromkeys(findings) if finding.severity is not Severity.NOTE]
