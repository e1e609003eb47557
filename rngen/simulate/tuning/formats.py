"""The report of `tune`: a fragment with comments, Markdown for a pull request, or JSON."""

import json
from collections.abc import Iterator

from rngen.capacity.cost import describe_prices, format_cost, prices_of
from rngen.data import Json
from rngen.diagnostics import markdown
from rngen.diagnostics.wording import counted, listed
from rngen.kube.durations import format_duration
from rngen.simulate.engine.summary import format_figure
from rngen.simulate.tuning.fleet import TuneResult
from rngen.simulate.tuning.fragment import as_documents
from rngen.simulate.tuning.recommendation import BeforeAndAfter, Proposal, Recommendation

_COLUMNS = {
    "overloadSeconds": "Overloaded",
    "lostPercent": "Demand lost",
    "p99UtilizationPercent": "Utilization, p99",
    "queueWaitSeconds": "Queue wait",
}


def remarks(one: Recommendation) -> list[str]:
    """Return the sentences that a reviewer needs beside a workload's changes and figures."""
    sentences = []
    for run in one.scenarios:
        if run.held_back_seconds and one.changes:
            held_back = format_duration(run.held_back_seconds // 60 * 60 or run.held_back_seconds)
            sentences.append(f"The settings also pass on the last {held_back}, which was held back.")
        if run.match:
            sentences.append(run.match.describe())
    return list(dict.fromkeys([*sentences, *one.notes, *one.on_bounds, *one.declined]))


def describe_proposal(proposal: Proposal) -> str:
    what = "An autoscaler" if proposal.kind == "autoscaler" else "A schedule, which needs KEDA,"
    saving = format_cost(proposal.monthly_saving)
    how = f"`--accept {proposal.kind}` takes these settings instead"
    if not proposal.can_be_written:
        how = "Add this object, and take this patch instead"
    return f"{what} would save {saving} a month more. {how}:"


def describe_total(tuning: TuneResult) -> str | None:
    totals = tuning.monthly_totals()
    if not totals:
        return None
    before, after = totals
    share = f" ({after / before - 1:+.0%})" if before and before != after else ""
    return f"{_arrow(format_cost(before), format_cost(after))} a month{share}"


def price_notes(tuning: TuneResult) -> list[str]:
    return list(dict.fromkeys(describe_prices(prices_of(one.loaded.index)) for one in tuning.environments))


def as_markdown(tuning: TuneResult) -> str:
    recommendations = tuning.recommendations
    changed = sum(bool(one.changes) for one in recommendations)
    title = f"### New settings for {changed} of {counted(len(recommendations), 'workload')}"
    total = describe_total(tuning)
    lines = [f"{title}: {total}" if total else title, "", *_table(recommendations), ""]
    lines += [f"{markdown.inline(note)}\n" for note in price_notes(tuning)]
    for one in recommendations:
        lines += _section(one)
    untuned = [markdown.code(name) for environment in tuning.environments for name in environment.without_scenario]
    if untuned:
        lines += [f"Not tuned, as no scenario was given or chosen: {listed(untuned, most=50)}.", ""]
    if tuning.unmatched:
        lines += ["#### Scenarios that were left out", ""]
        lines += [f"- {markdown.inline(f'`{one.location.file}`: {one.message}.')}" for one in tuning.unmatched]
    return "\n".join(lines).rstrip() + "\n"


def as_json(tuning: TuneResult) -> str:
    before, after = tuning.monthly_totals() or (None, None)
    environments = [
        {
            "name": environment.loaded.name,
            "prices": prices_of(environment.loaded.index)._asdict(),
            "fragments": environment.fragments(),
            "workloads": [_workload_json(one) for one in environment.recommendations],
            "withoutScenario": environment.without_scenario,
        }
        for environment in tuning.environments
    ]
    unmatched = [{"scenario": one.location.file, "message": one.message} for one in tuning.unmatched]
    report = {"monthlyCost": {"before": before, "after": after}, "environments": environments, "unmatched": unmatched}
    return json.dumps(report, indent=2) + "\n"


def _workload_json(one: Recommendation) -> Json:
    return {
        "workload": one.workload,
        "kind": one.kind,
        "changes": [change._asdict() for change in one.changes],
        "monthlyCost": {"before": one.monthly_before, "after": one.monthly_after},
        "scenarios": [
            {
                "scenario": run.scenario,
                "durationSeconds": run.duration,
                "heldBackSeconds": run.held_back_seconds,
                "before": run.before,
                "after": run.after,
                "withHeadroom": run.with_headroom or None,
                "matchPercent": run.match and run.match.within_percent,
            }
            for run in one.scenarios
        ],
        "onBounds": one.on_bounds,
        "declined": one.declined,
        "notes": list(dict.fromkeys([*one.notes, *one.assumptions])),
        "proposals": [
            {"kind": proposal.kind, "monthlySaving": proposal.monthly_saving, "fragments": proposal.fragments}
            for proposal in one.proposals
        ],
        "errors": [finding.message for finding in one.findings],
        "work": {"simulations": one.runs, "spent": one.work, "cap": one.work_cap},
    }


def _table(recommendations: list[Recommendation]) -> Iterator[str]:
    """Yield a row for each scenario. A column that is empty in every row is left out."""
    rows = []
    for one in recommendations:
        row = {"Workload": markdown.code(one.workload), "Per month": ""}
        if one.monthly_before is not None and one.monthly_after is not None:
            row["Per month"] = _arrow(format_cost(one.monthly_before), format_cost(one.monthly_after))
        for run in one.scenarios:
            name = markdown.code(run.scenario) if len(one.scenarios) > 1 else ""
            rows.append(row | {"Scenario": name} | _cells(run, with_cost=one.monthly_before is None))
            row = {}
        if row:
            rows.append(row)
    every_heading = ("Workload", "Per month", "Scenario", "Cost", *_COLUMNS.values(), "Model's match")
    headings = [heading for heading in every_heading if any(row.get(heading) for row in rows)]
    if headings:
        for cells in (headings, ["---"] * len(headings), *([row.get(key, "") for key in headings] for row in rows)):
            yield "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _cells(run: BeforeAndAfter, *, with_cost: bool) -> dict[str, str]:
    columns = {figure: label for figure, label in _COLUMNS.items() if (figure == "queueWaitSeconds") == run.is_queue}
    if with_cost:
        columns["cost"] = "Cost"
    cells = {
        label: _arrow(format_figure(figure, run.before[figure]), format_figure(figure, run.after[figure]))
        for figure, label in columns.items()
    }
    if run.match:
        cells["Model's match"] = f"{run.match.within_percent}%"
    return cells


def _section(one: Recommendation) -> Iterator[str]:
    yield f"#### {markdown.code(one.workload)}\n"
    for finding in one.findings:
        yield f"- **Not tuned**: {markdown.inline(f'{finding.message}. {finding.why}'.strip())}"
    for change in one.changes:
        yield f"- **{markdown.inline(change.setting)}**: {markdown.inline(_arrow(change.before, change.after))}"
    if not one.changes and not one.findings:
        yield "- No cheaper settings were found."
    yield from (f"- {markdown.inline(sentence)}" for sentence in remarks(one))
    for proposal in one.proposals:
        yield f"\n{markdown.inline(describe_proposal(proposal))}\n"
        yield markdown.fenced(as_documents(proposal.fragments).rstrip(), "yaml")
    yield ""


def _arrow(before: str, after: str) -> str:
    return after if before == after else f"{before} → {after}"
