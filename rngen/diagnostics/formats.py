"""What `check` found, for people and for machines: text, a summary, JSON, SARIF and GitHub's annotations."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple
from urllib.parse import quote

from rngen import __version__
from rngen.data import Json
from rngen.diagnostics.finding import Finding, Location, Severity, Skipped
from rngen.diagnostics.text import format_finding, format_folded, printable
from rngen.diagnostics.wording import listed

_SARIF_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_GITHUB_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}


class Report(NamedTuple):
    findings: Sequence[Finding]
    skipped: Sequence[Skipped]
    describe: Callable[[str], tuple[str, str] | None]
    """A rule's summary and the rest of its page."""
    fold: bool = False
    """Whether text gives a finding that many objects repeat in full only once."""


def as_text(report: Report) -> str:
    if report.fold:
        text = format_folded(report.findings)
    else:
        text = "".join(f"{format_finding(finding)}\n" for finding in report.findings)
    skipped = "".join(f"  {printable(line)}\n" for line in _skipped_lines(report.skipped))
    if skipped:
        text += f"Not judged:\n{skipped}\n"
    return text


def as_summary(report: Report) -> str:
    """Return a line for each rule and severity with its count: the most severe first, then the most frequent."""
    counts = Counter((finding.severity, finding.rule) for finding in report.findings)
    width = max((len(rule) for _, rule in counts), default=0)
    lines = []
    for severity in Severity:
        for (of_severity, rule), count in sorted(counts.items(), key=lambda item: (-item[1], item[0])):
            if of_severity is severity:
                summary, _ = report.describe(rule) or ("", "")
                lines.append(f"{count:>6}  {severity:<7}  {rule:<{width}}  {printable(summary)}\n")
    return "".join(lines)


def as_json(report: Report) -> str:
    findings = [_json_finding(finding.redacted()) for finding in report.findings]
    skipped = [{"subject": subject, "reason": reason} for subject, reason in _distinct(report.skipped)]
    return json.dumps({"findings": findings, "unjudged": skipped}, indent=2) + "\n"


def as_sarif(report: Report) -> str:
    rules = sorted({finding.rule for finding in report.findings})
    results = [_sarif_result(finding, rules.index(finding.rule)) for finding in report.findings]
    notifications = [
        {"level": "note", "message": {"text": _without_links(f"Not judged: {line}")}}
        for line in _skipped_lines(report.skipped)
    ]
    driver = {"name": "rngen", "version": __version__, "rules": [_sarif_rule(name, report) for name in rules]}
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    return json.dumps({"$schema": _SARIF_SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def as_github(report: Report) -> str:
    lines = []
    for finding in report.findings:
        file, line, column, width, *_ = finding.location
        place = {"file": file, "line": line, "col": column, "endColumn": column + width, "title": finding.rule}
        message = _full_message(finding)
        if finding.related:
            message += f"\nsee also: {finding.related.file}:{finding.related.line}"
        lines.append(_workflow_command(_GITHUB_LEVELS[finding.severity], place, message))
    lines += [_workflow_command("notice", {"title": "Not judged"}, line) for line in _skipped_lines(report.skipped)]
    return "".join(lines)


FORMATS = {"text": as_text, "summary": as_summary, "json": as_json, "sarif": as_sarif, "github": as_github}


def _distinct(skipped: Iterable[Skipped]) -> list[tuple[str, str]]:
    """Return each subject with each of its reasons once, however many rules gave it."""
    return list(dict.fromkeys((entry.subject, entry.reason) for entry in skipped))


def _skipped_lines(skipped: Iterable[Skipped]) -> list[str]:
    """Return one line for each reason, with its subjects."""
    subjects = defaultdict(list)
    for subject, reason in _distinct(skipped):
        subjects[reason].append(subject)
    return [f"{listed(names, most=4)}: {reason}" for reason, names in subjects.items()]


def _full_message(finding: Finding) -> str:
    finding = finding.redacted()
    symptoms = [("so: ", symptom.message) for symptom in finding.symptoms]
    parts = (("", finding.message), ("why: ", finding.why), *symptoms, ("fix: ", finding.fix))
    return "\n".join(label + text for label, text in parts if text)


def _json_finding(finding: Finding) -> Json:
    fields = {
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.message,
        "why": finding.why,
        "fix": finding.fix,
        **_json_location(finding.location),
    }
    if finding.related:
        fields["related"] = _json_location(finding.related)
    if finding.location.variables:
        fields["variables"] = [_json_location(location) for location in finding.location.variables]
    if finding.symptoms:
        fields["symptoms"] = [symptom._asdict() for symptom in finding.symptoms]
    return fields


def _json_location(location: Location) -> Json:
    return {"file": location.file, "line": location.line, "column": location.column}


def _sarif_result(finding: Finding, rule_index: int) -> Json:
    result = {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        "message": {"text": _without_links(_full_message(finding))},
        "locations": [_sarif_location(finding.location)],
    }
    if finding.other_locations:
        result["relatedLocations"] = [_sarif_location(location) for location in finding.other_locations]
    return result


def _sarif_rule(name: str, report: Report) -> Json:
    description = report.describe(name)
    if not description:
        return {"id": name}
    summary, body = description
    return {
        "id": name,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": " ".join(body.partition("\n\n")[0].split())},
        "help": {"text": body, "markdown": body},
    }


def _sarif_location(location: Location) -> Json:
    path = PurePath(location.file)
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    region = {"startLine": location.line, "startColumn": location.column, "endColumn": location.column + location.width}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _without_links(text: str) -> str:
    """Escape `[text](target)`, which is a link in a SARIF message."""
    return text.replace("](", "\\](")


def _workflow_command(command: str, properties: Mapping[str, object], message: str) -> str:
    def escaped(text: str, characters: str = "") -> str:
        lines = "\n".join(map(printable, text.split("\n")))
        return lines.translate({ord(character): f"%{ord(character):02X}" for character in f"%\n{characters}"})

    listing = ",".join(f"{key}={escaped(str(value), ':,')}" for key, value in properties.items())
    return f"::{command} {listing}::{escaped(message)}\n"
