"""Which profile files are environments, and which are only their layers. Every command decides it here."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from rngen.diagnostics.finding import Finding, InputError, Severity, has_errors
from rngen.diagnostics.positions import Source
from rngen.files.reading import Root
from rngen.profile.loading import Chain, FileReader, ProfileFile
from rngen.profile.parameters import NO_PARAMETERS, Parameters
from rngen.profile.profile import Profile


class Candidate(NamedTuple):
    """A file that may be an environment. For one that another extends, only a render can tell."""

    path: Path
    profile: Profile | InputError
    is_extended: bool = False
    is_edited: bool = False

    def is_environment(self, findings: Sequence[Finding], *, has_objects: bool) -> bool:
        """Return whether the file is an environment, given the result of rendering it by itself."""
        if not self.is_extended:
            return True
        if self.is_edited and has_errors(findings):
            # The edit may be the repair of a broken environment. A layer only lacks values.
            return all(finding.rule not in ("missing-value", "variable") for finding in findings)
        return has_objects and not has_errors(findings)


def read_named(sources: Mapping[Path, Source | None], root: Path | None, parameters: Parameters) -> list[Candidate]:
    """Read files that were named as environments. A source stands in for the text at its path."""
    reader = FileReader({os.path.realpath(path): source for path, source in sources.items() if source})
    chains = {path: Chain(path, Root.around(path, root), reader) for path in sources}
    return [Candidate(path, _profile(chain, parameters)) for path, chain in chains.items()]


def find_candidates(
    files: Sequence[tuple[Path, Source]],
    maybe_layers: Collection[Path],
    root: Path | None,
    edited: Collection[Path] = (),
    parameters: Parameters = NO_PARAMETERS,
) -> Iterator[Candidate]:
    """Yield the files that may be environments.

    A file of `maybe_layers` that another extends needs an `environment`, or a `namespace` of its own or inherited.
    One that was named to be `edited` needs neither, unless a glob matches it, as it does a service's file.
    """
    reader = FileReader({os.path.realpath(path): source for path, source in files})
    chains: dict[Path, Chain] = {}

    def chain_of(path: Path) -> Chain:
        if path not in chains:
            chains[path] = Chain(path, Root.around(path, root), reader)
        return chains[path]

    extended: dict[str, ProfileFile | None] = {}
    # Files that extend others go first, so that their layers need no chain of their own.
    for path, _ in sorted(files, key=lambda file: "extends" not in file[1].text):
        if path not in maybe_layers or os.path.realpath(path) not in extended:
            chain = chain_of(path)
            extended.update(dict.fromkeys(chain.broken))
            extended.update(list(chain.files.items())[:-1])
    globbed_directories: set[Path] = set()
    for path, chain in chains.items():
        if chain.globbed_directories:  # a directory around the file itself holds environments too
            globbed_directories |= chain.globbed_directories.difference(path.resolve().parents)
    for path, _ in files:
        real_path = os.path.realpath(path)
        is_unreadable = path in chains and bool(chains[path].unreadable)
        if path not in maybe_layers or real_path not in extended or is_unreadable:
            profile = _profile(chains[path], parameters)
            if path in maybe_layers and isinstance(profile, Profile):
                profile.findings += _missed_by_a_glob(profile, globbed_directories)
            yield Candidate(path, profile)
            continue
        file = extended[real_path]
        if file is None:
            continue
        own_files = list(chain_of(path).files.values()) if file.data.get("extends") else [file]
        is_placed = file.data.get("environment") or any(own.data.get("namespace") for own in own_files)
        if is_placed or (path in edited and not _is_extended_by_glob(path, list(chains.values()))):
            yield Candidate(path, _profile(chain_of(path), parameters), is_extended=True, is_edited=path in edited)


def _missed_by_a_glob(profile: Profile, globbed_directories: set[Path]) -> Iterator[Finding]:
    """Yield a warning if an environment looks like a service's file that was meant to be a layer."""
    file = profile.files[-1]
    is_among_layers = not globbed_directories.isdisjoint(file.path.resolve().parents)
    if is_among_layers and not profile.settings.get("namespace") and "environment" not in file.data:
        message = "this file stands among layers, but nothing extends it, so it is an environment of its own"
        fix = "move or rename it, or widen the glob, as to `services/**/*.yaml`; if it is one, give it a `namespace`"
        yield Finding("layer-not-extended", Severity.WARNING, message, fix, file.document.locate(()))


def _is_extended_by_glob(path: Path, chains: Sequence[Chain]) -> bool:
    """Return whether no `extends` gives the file by name."""
    named = {
        os.path.realpath(file.path.parent / entry.replace("\\", "/"))
        for chain in chains
        for file in chain.files.values()
        for entry in file.data.get("extends") or ()
        if "\0" not in entry
    }
    return os.path.realpath(path) not in named


def _profile(chain: Chain, parameters: Parameters) -> Profile | InputError:
    try:
        return Profile.of(chain, parameters)
    except InputError as exc:
        return exc
