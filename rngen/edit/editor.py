"""The one editor: every command that changes a user's file hands its `Edit`s to it.

    with Editor([path], options) as editor:
        profile = editor.profile(path)  # read inside the block, where no other run can change it
        editor.edit_environment(profile, [Edit(("workloads", "api", "replicas"), 3)])
        editor.write(confirmed=False)

`edit_document` edits the layer that set a value, and `edit_manifest` an object in a manifest file. Paths and positions
refer to the files as they are on disk. Nothing changes before `write`, which makes all of the edits or none.
"""

import os
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

from rngen.data import DataPath
from rngen.diagnostics.finding import CannotRunError, InputError, has_errors
from rngen.diagnostics.positions import Document, Source
from rngen.edit.effects import Effects, find_effects
from rngen.edit.layering import edits_for_top_file
from rngen.files.locking import locked
from rngen.files.reading import STDIN, Root, decode, read_bytes
from rngen.files.writing import encode_like, write_files
from rngen.kube.manifest import FileOrigin, Manifest
from rngen.load import Options
from rngen.profile.profile import Profile
from rngen.yamlio.edits import Edit
from rngen.yamlio.reader import read_authored
from rngen.yamlio.splicing.splice import splice


class Preview(NamedTuple):
    """The result of the edits, before they are written."""

    sources: dict[str, Source]
    """The new text of each file that changes, by real path."""
    effects: Effects


class _OpenFile:
    def __init__(self, name: str) -> None:
        self.data = read_bytes(Path(name))
        self.source = decode(name, self.data)
        self.edits: defaultdict[int, list[Edit]] = defaultdict(list)
        """By the position of their document."""

    def position_of(self, document: Document) -> int:
        if len(self._documents) < 2:
            return 0
        return max(0, bisect_right(self._documents, document.line, key=lambda other: other.line) - 1)

    @cached_property
    def _documents(self) -> list[Document]:
        return read_authored(self.source)


class Editor:
    """Collects edits to profiles and manifests while it holds their lock.

    `paths` are the command's PATHs. Manifests among them are checked together with the edited ones.
    """

    def __init__(self, paths: Sequence[str | Path], options: Options) -> None:
        self.may_follow: Callable[[DataPath], bool] | None = None
        """Accepts the paths of values that may change along with an edited anchor. By default, none may."""
        self._paths = [str(path) for path in paths]
        self._options = options
        self._locks = ExitStack()
        self._locked: set[Path] = set()
        self._files: dict[str, _OpenFile] = {}
        self._preview: Preview | None = None

    def __enter__(self) -> Self:
        if STDIN in self._paths:
            raise CannotRunError("standard input cannot be edited; save it to a file first")
        self._lock(self._paths)
        return self

    def __exit__(self, *exception: object) -> None:
        self._locks.close()

    def profile(self, path: Path) -> Profile:
        """Read a profile as it is on disk. Raise InputError if its files have errors."""
        profile = Profile.read(path, self._options.root, self._open(str(path)).source, self._options.parameters)
        # A layer, such as a service's file, may leave its variables to the environments.
        if has_errors(finding for finding in profile.findings if finding.rule != "variable"):
            raise InputError(*profile.findings)
        return profile

    def edit_environment(self, profile: Profile, edits: Iterable[Edit]) -> None:
        """Add edits to the profile's own file, whichever layer set the values. Paths start at the profile's top."""
        self.edit_document(profile.files[-1].document, edits_for_top_file(profile, edits))

    def edit_manifest(self, manifest: Manifest, edits: Iterable[Edit]) -> None:
        """Add edits to an object that was read from a manifest file. Paths start at the object."""
        assert isinstance(manifest.origin, FileOrigin), "a rendered object is edited through its profile"
        document, prefix = manifest.origin
        self.edit_document(document, (Edit(prefix + edit.path, edit.value) for edit in edits))

    def edit_document(self, document: Document, edits: Iterable[Edit]) -> None:
        """Add edits to one YAML document, such as a layer of a profile. Paths start at the document's top."""
        file = self._open(document.source.name)
        file.edits[file.position_of(document)] += edits
        self._preview = None

    def discard(self) -> None:
        """Forget the edits that have been added."""
        for file in self._files.values():
            file.edits.clear()
        self._preview = None

    def edited_sources(self) -> dict[str, Source]:
        """Return the new text of each file that changes, by real path. Raise InputError if an edit cannot be made."""
        sources = {}
        for real_path, file in self._files.items():
            text = splice(file.source, file.edits, self.may_follow) if file.edits else file.source.text
            if text != file.source.text:
                sources[real_path] = Source(file.source.name, text)
        return sources

    def preview(self) -> Preview:
        """Make the edits in memory and render the result. Raise InputError if they cannot be made."""
        if self._preview is None:
            sources = self.edited_sources()
            targets = [Path(file.source.name) for file in self._files.values() if file.edits]
            self._preview = Preview(sources, find_effects(targets, sources, self._paths, self._options))
        return self._preview

    def write(self, *, confirmed: bool = False) -> Preview:
        """Write every file or none. Raise InputError on a new error, or an unconfirmed change elsewhere."""
        preview = self.preview()
        refusals = list(preview.effects.new_errors)
        if not confirmed:
            refusals += preview.effects.to_confirm
        if refusals:
            raise InputError(*refusals)
        contents = {}
        for real_path, source in preview.sources.items():
            file = self._files[real_path]
            if read_bytes(Path(real_path)) != file.data:  # by a program that takes no lock
                raise CannotRunError(f"{source.name} changed while it was being edited; run the command again")
            contents[Path(real_path)] = encode_like(source.text, file.data)
        write_files(contents)
        return preview

    def _open(self, name: str) -> _OpenFile:
        real_path = os.path.realpath(name)
        if real_path not in self._files:
            self._lock([name])
            self._files[real_path] = _OpenFile(name)
        return self._files[real_path]

    def _lock(self, paths: Iterable[str]) -> None:
        """Lock whole work trees, since what an edit does depends on other files. The order prevents deadlock."""
        real_paths = (Path(path).resolve() for path in paths)
        roots = {Root.around(path / "file" if path.is_dir() else path).directory for path in real_paths}
        for root in sorted(roots - self._locked):
            self._locks.enter_context(locked(root))
            self._locked.add(root)
