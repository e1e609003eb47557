"""The live rule on a Job that has given up."""

from rngen.checks.live.state import LiveWorkload, has_ended
from rngen.checks.live.status import condition, quoted, timestamp
from rngen.checks.registry import Category, Outcomes, rule
from rngen.diagnostics.finding import Severity
from rngen.kube.index import Index
from rngen.kube.manifest import Manifest
from rngen.kube.violation import Violation


@rule("job-failed", Severity.WARNING, Category.LIVE, LiveWorkload)
def job_failed(live: LiveWorkload, index: Index) -> Outcomes:
    """A Job has failed, or the last run of a CronJob has.

    Its work is not done, and nothing tries it again. A release that waits for a migration goes no further.
    """
    job = next(filter(has_ended, live.jobs), None)
    failure = condition(job, "Failed")
    if job and failure.is_true:
        subject = str(job) if job is live.manifest else f"the last run of {live.manifest}"
        why = f"Its controller says {quoted(failure.message or failure.reason)}{_last_exit(job, live)}"
        advice = f"`kubectl logs job/{job.name}{job.namespace_flag}` shows why, while its pod is there"
        yield Violation(live.manifest, ("metadata", "name"), f"{subject} has failed", why, advice)


def _last_exit(job: Manifest, live: LiveWorkload) -> str:
    """Return a sentence on how its newest pod ended, if one is left."""
    pods = sorted(live.cluster.pods_of_job(job), key=lambda pod: -timestamp(pod.metadata, "creationTimestamp"))
    for container in live.cluster.containers(pods[0]) if pods else ():
        if container.start_error:
            return f" `{container.name}` could not start: {quoted(container.start_error)}"
        if container.exit_code:
            return f" `{container.name}` ended with exit code {container.exit_code}."
    return ""
