"""What rngen tells a user about their input, and the two ways in which a command fails."""

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


class Location(NamedTuple):
    """A place in a file. Lines and columns count from 1."""

    file: str
    line: int = 1
    column: int = 1
    width: int = 1
    excerpt: tuple[tuple[int, str], ...] = ()
    """Numbered lines to show, ending with `line`. Credentials are hidden, and a Secret has no lines."""
    variables: tuple["Location", ...] = ()
    """Where the variables that are used here are set."""

    @property
    def position(self) -> tuple[str, int, int]:
        return self.file, self.line, self.column

    @property
    def file_and_line(self) -> tuple[str, int]:
        return self.file, self.line


class Symptom(NamedTuple):
    """What another rule found, where that only follows from a finding."""

    rule: str
    message: str


class Subject(NamedTuple):
    """The object and the field that a finding is about, wherever they stand in a file."""

    kind: str
    namespace: str
    name: str
    field: str

    @property
    def object_name(self) -> str:
        """Return `Deployment/shop/web`, or `Deployment/web` with no namespace."""
        return "/".join(filter(None, (self.kind, self.namespace, self.name)))


class Finding(NamedTuple):
    rule: str
    severity: Severity
    message: str
    fix: str
    location: Location
    why: str = ""
    """What would happen in the cluster."""
    related: Location | None = None
    """The other half of a conflict, such as the first copy of a duplicate key."""
    about: object = None
    """For a warning from loading, the object whose waivers apply to it."""
    symptoms: tuple[Symptom, ...] = ()
    subject: Subject | None = None

    @property
    def other_locations(self) -> tuple[Location, ...]:
        return (self.related, *self.location.variables) if self.related else self.location.variables

    def redacted(self) -> "Finding":
        """Return the finding to print, with no credential in what its texts quote."""
        from rngen.diagnostics.credentials.redaction import redact_quotes

        return self._replace(
            message=redact_quotes(self.message), fix=redact_quotes(self.fix), why=redact_quotes(self.why)
        )


class Skipped(NamedTuple):
    """Something that could not be checked. Reports list it, grouped by reason."""

    subject: str
    reason: str
    """The same words for every subject, such as `the scale target is not in the input`."""
    rule: str = ""


def error(rule: str, message: str, fix: str, location: Location, related: Location | None = None) -> Finding:
    return Finding(rule, Severity.ERROR, message, fix, location, related=related)


def has_errors(findings: Iterable[Finding]) -> bool:
    return any(finding.severity is Severity.ERROR for finding in findings)


def new_findings(before: Iterable[Finding], after: Iterable[Finding]) -> Iterator[Finding]:
    """Yield the findings that a change has added. One that has only moved to another line is not new."""
    known = Counter((finding.rule, finding.message) for finding in before)
    for finding in after:
        known[finding.rule, finding.message] -= 1
        if known[finding.rule, finding.message] < 0:
            yield finding


class InputError(Exception):
    """The user has something to fix in the input. Exit code 1."""

    def __init__(self, *findings: Finding) -> None:
        super().__init__(*findings)
        self.findings = findings


class CannotRunError(Exception):
    """The command could not do its work: a missing file or program, or a full disk. Exit code 2."""
