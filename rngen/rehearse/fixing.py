"""`rehearse --write`: tries the findings' edits in memory, and writes those that helped.

No rule offers an edit that loosens security, so none is ever written. No lock is held while a container runs.
"""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from rngen.checks.rehearsal.observations import Rehearsal
from rngen.data import DataPath, dig, dotted
from rngen.diagnostics.finding import Finding, InputError
from rngen.edit.editor import Editor
from rngen.kube.workload_names import workload_name
from rngen.load import Options, load_profile
from rngen.object_set import ObjectSet
from rngen.profile.origin import MAIN_PORT_NUMBER, main_port_path
from rngen.profile.profile import Profile
from rngen.profile.schema.values import SAME_AS_REQUEST
from rngen.rehearse.rehearsal import Setup
from rngen.rehearse.session import check_rehearsals, choose_workloads, rehearse_all
from rngen.render.origin import WorkloadOrigin
from rngen.yamlio.edits import Edit
from rngen.yamlio.writer import flow

_MOST_ROUNDS = 10
_MOST_VALUES = 3
"""For one field. Memory doubles each time, and a leak must not take the machine's."""

Edits = dict[DataPath, Edit]
"""By their paths, which start at the top of the profile."""


class Fixed(NamedTuple):
    objects: ObjectSet
    rehearsals: Sequence[Rehearsal]
    """Those of the profile as it now is on disk."""
    written: Sequence[Edit] = ()
    refusals: Sequence[Finding] = ()
    """Why the editor wrote nothing."""


class Fixer(NamedTuple):
    path: Path
    options: Options
    setup: Setup
    is_confirmed: bool

    def fix(self, objects: ObjectSet, rehearsals: Sequence[Rehearsal]) -> Fixed:
        """Fix what some rehearsals found, and write all of the edits or none."""
        edits: Edits = {}
        names = [workload_name(objects.index, seen.workload) for seen in rehearsals]
        last_rehearsals = []
        try:
            for name, seen in zip(names, rehearsals, strict=True):
                helpful, last = self._try_edits(objects, name, seen)
                edits |= helpful
                last_rehearsals.append(last)
            if not edits:
                return Fixed(objects, rehearsals)
            with Editor([self.path], self.options) as editor:
                editor.edit_environment(editor.profile(self.path), edits.values())
                editor.write(confirmed=self.is_confirmed)
        except InputError as exc:
            return Fixed(objects, rehearsals, refusals=exc.findings)
        objects = load_profile(self.path, self.options)
        # Their findings must point at the lines as they are now.
        for name, seen in zip(names, last_rehearsals, strict=True):
            [seen.workload] = choose_workloads(objects.index, name)
            seen.container = seen.workload.main or seen.container
        return Fixed(objects, last_rehearsals, list(edits.values()))

    def _try_edits(self, objects: ObjectSet, name: str, seen: Rehearsal) -> tuple[Edits, Rehearsal]:
        """Rehearse again while there is an edit to try. Return the edits that helped, and the rehearsal with them."""
        edits: Edits = {}
        rounds: list[tuple[Edits, Rehearsal]] = [(edits, seen)]
        tries: Counter[DataPath] = Counter()
        proposed = _proposed_edits(objects, seen)
        for _ in range(_MOST_ROUNDS):
            new = {path: edit for path, edit in proposed.items() if edits.get(path) != edit}
            if not new or any(tries[path] == _MOST_VALUES for path in new):
                break
            tries.update(new.keys())
            edits = edits | new
            objects = self._preview(edits.values())
            self.setup.report(f"Trying {', '.join(map(described, new.values()))}")
            [seen] = rehearse_all(objects, name, self.setup)
            rounds.append((edits, seen))
            proposed = _proposed_edits(objects, seen)
        # An edit has not helped if a finding still asks for one in the same place.
        while not proposed.keys().isdisjoint(rounds[-1][0]):
            rounds.pop()
        return rounds[-1]

    def _preview(self, edits: Iterable[Edit]) -> ObjectSet:
        """Return the objects after some edits. Raises InputError if the editor would not write those."""
        with Editor([self.path], self.options) as editor:
            editor.edit_environment(editor.profile(self.path), edits)
            sources, effects = editor.preview()
        refusals = [*effects.new_errors, *(() if self.is_confirmed else effects.to_confirm)]
        if refusals:
            raise InputError(*refusals)
        return load_profile(self.path, self.options, source=sources.get(os.path.realpath(self.path)))


def described(edit: Edit) -> str:
    """Return an edit to a workload in a few words, such as `web.port: 3000`."""
    return f"{dotted(edit.path[1:])}: {flow(edit.value)}"


def _proposed_edits(objects: ObjectSet, seen: Rehearsal) -> Edits:
    manifest = seen.workload.manifest
    origin = manifest.origin
    if not isinstance(origin, WorkloadOrigin):
        return {}
    violations = [entry.violation for entry in check_rehearsals(objects, [seen]).violations]
    in_workload = [origin.profile_edit(manifest, edit) for violation in violations for edit in violation.edits]
    edits = _as_people_write(filter(None, in_workload), origin.profile, origin.name)
    return {edit.path: edit for edit in edits}


def _as_people_write(edits: Iterable[Edit], profile: Profile, name: str) -> Iterator[Edit]:
    """Yield edits to a workload as edits to the profile, in the short forms."""
    values = profile.workload(name).values
    written = dig(profile.files[-1].document.data, "workloads", name) or {}
    for path, value in edits:
        if dig(values, *path) == SAME_AS_REQUEST:
            continue  # the limit follows the edit to the request
        if path == MAIN_PORT_NUMBER:
            path = main_port_path(written)
        elif path[-3::2] in (("volumeMounts", "mountPath"), ("env", "value")):
            path = path[:-1]
        yield Edit(("workloads", name, *path), value)
