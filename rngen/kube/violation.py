"""Something wrong with an object, before it is tied to a line in a file."""

from collections.abc import Sequence
from typing import NamedTuple

from rngen.data import DataPath
from rngen.diagnostics.finding import Finding, Location, Severity
from rngen.kube.manifest import Manifest, Origin
from rngen.kube.subjects import subject_of
from rngen.yamlio.edits import Edit


class Rejection(str):
    """A `why` which says that the API server refuses the object."""


REJECTED = Rejection("The API server rejects the object.")


class Violation(NamedTuple):
    """What a rule reports: a path in an object, what is wrong there, and the fix."""

    manifest: Manifest | None
    """None for one of a profile's top-level facts, such as its quota."""
    path: DataPath
    message: str
    why: str = ""
    """What would happen in the cluster, in this workload's own numbers."""
    advice: str = ""
    """The fix in words that suit a manifest and a profile alike. Field names belong in `edits`."""
    edits: Sequence[Edit] = ()
    severity: Severity | None = None
    """Where it differs from the rule's."""
    at_key: bool = False
    is_private: bool = False
    """The line may hold a credential, so it is not shown."""
    is_fixable: bool = False
    """The edits are the one right answer and do no harm, so `check --fix` may make them unasked."""
    related: Location | None = None
    """The other half of a conflict. A message names no line, so that it stays the same when lines move."""

    @property
    def is_rejected(self) -> bool:
        return isinstance(self.why, Rejection)

    def finding(self, rule: str, severity: Severity, profile: Origin | None = None) -> Finding:
        """Return it as a finding, placed and worded for the file that the object came from."""
        origin = self.manifest.origin if self.manifest else profile
        assert origin is not None
        steps = [origin.spell(self.manifest, edit) for edit in self.edits]
        fix = "\n".join(dict.fromkeys(filter(None, [self.advice, *steps])))
        location = origin.locate(self.manifest, self.path, key=self.at_key)
        if self.is_private:
            location = location._replace(excerpt=())
        subject = subject_of(self.manifest, self.path)
        return Finding(
            rule, self.severity or severity, self.message, fix, location, self.why, self.related, subject=subject
        )
