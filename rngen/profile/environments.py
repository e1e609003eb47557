"""Which of a directory's profile files are environments, and which are only their layers."""

import os
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from rngen.diagnostics.finding import InputError
from rngen.diagnostics.positions import Source
from rngen.files.reading import Root
from rngen.profile.files import Chain, FileReader, ProfileFile
from rngen.profile.profile import Profile


def read_environments(
    files: Sequence[tuple[Path, Source]], maybe_layers: Collection[Path], root: Path | None
) -> Iterator[tuple[Path, Profile | InputError]]:
    """A file that another extends is a layer, unless it has a namespace of its own, as a pro that pre extends."""
    reader = FileReader({os.path.realpath(path): source for path, source in files})
    chains: dict[Path, Chain] = {}
    layers: set[str] = set()
    # Files that extend others go first, so that their layers need no chain of their own.
    for path, _ in sorted(files, key=lambda file: "extends" not in file[1].text):
        if path not in maybe_layers or os.path.realpath(path) not in layers:
            chains[path] = chain = Chain(path, Root(root) if root else Root.around(path), reader)
            layers.update(_layers_of(chain))
    for path, _ in files:
        if path in chains and (
            path not in maybe_layers or chains[path].unreadable or os.path.realpath(path) not in layers
        ):
            try:
                yield path, Profile.of(chains[path])
            except InputError as problem:
                yield path, problem


def _layers_of(chain: Chain) -> Iterator[str]:
    yield from chain.broken
    files = list(chain.files.items())
    namespace = next((_namespace(file) for _, file in reversed(files) if _namespace(file)), None)
    yield from (real_path for real_path, file in files[:-1] if _namespace(file) in (None, namespace))


def _namespace(file: ProfileFile) -> str | None:
    return file.data.get("namespace")
