"""PromQL that picks a batch's series, and counts each container once."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from rngen.history.subjects import Batch, literal
from rngen.render.resources.series import matcher

WORKLOAD = "rngen_workload"
"""The label that queries add to a pod's series. Its value is the workload's pod prefix."""
_REAL_CONTAINERS = ('container!=""', 'container!="POD"')
"""cAdvisor also reports each pod's total, and its sandbox."""
_MATCHER = re.compile(r"""\s*([a-zA-Z_]\w*)\s*(=~|!~|!=|=)\s*(?:("(?:[^"\\]|\\.)*")|'([^']*)'|([^,"']*?))\s*(?:,|$)""")


def parse_matchers(text: str) -> list[str]:
    """Return label matchers, such as `cluster=eu,env!~"dev|test"`, in PromQL's spelling, or raise ValueError."""
    rest = text.strip()
    if rest.startswith("{"):
        rest = rest[1:].removesuffix("}")
    matchers: list[str] = []
    while rest or not matchers:
        found = _MATCHER.match(rest)
        if not found:
            raise ValueError(text)
        label, operator, quoted, single_quoted, bare = found.groups()
        if quoted:
            matchers.append(f"{label}{operator}{quoted}")
        else:
            matchers.append(matcher(label, single_quoted or bare or "", operator))
        rest = rest[found.end() :]
    return matchers


def one_of(label: str, names: Iterable[str]) -> str:
    return matcher(label, "|".join(map(literal, sorted(set(names)))), "=~")


class Selectors:
    """Builds the parts of a batch's queries. Each selector carries the user's own matchers."""

    def __init__(self, batch: Batch, matchers: Sequence[str]) -> None:
        self._batch = batch
        self._matchers = matchers
        prefixes_by_ending = defaultdict(list)
        for subject in sorted(batch.subjects, key=lambda subject: -len(subject.name)):
            prefix = literal(subject.pod_prefix)
            prefixes_by_ending[subject.pod_pattern.removeprefix(prefix)].append(prefix)
        groups = [f"w{number}" for number in range(len(prefixes_by_ending))]
        choices = [("|".join(prefixes), ending) for ending, prefixes in prefixes_by_ending.items()]
        self._pod_pattern = "|".join(f"(?:{prefixes}){ending}" for prefixes, ending in choices)
        self._capturing_pattern = "|".join(
            f"(?P<{group}>{prefixes}){ending}" for group, (prefixes, ending) in zip(groups, choices, strict=True)
        )
        self._captured = "".join(f"${{{group}}}" for group in groups)

    def pods(self, metric: str, *matchers: str) -> str:
        """Select a metric of the batch's pods."""
        own = [matcher("pod", self._pod_pattern, "=~")]
        if self._batch.namespace:
            own.append(matcher("namespace", self._batch.namespace))
        if self._batch.lookalikes:
            own.append(matcher("pod", "|".join(other.pod_pattern for other in self._batch.lookalikes), "!~"))
        return self._select(metric, *own, *matchers)

    def containers(self, metric: str, *matchers: str) -> str:
        return self.pods(metric, *_REAL_CONTAINERS, *matchers)

    def latest(self, metric: str, seconds: int, *matchers: str) -> str:
        """Return the last value of a metric about objects, whose exporter may have moved `namespace` aside."""
        namespace = self._batch.namespace
        kept = self._select(metric, matcher("namespace", namespace), matcher("exported_namespace", ""), *matchers)
        moved = self._select(metric, matcher("exported_namespace", namespace), *matchers)
        return f"last_over_time({kept}[{seconds}s]) or last_over_time({moved}[{seconds}s])"

    def each(self, expression: str, seconds: int, labels: str = "pod, container") -> str:
        """Return one series for each container, however many jobs or replicas scrape it, with its workload's label.

        Pods that only have a fitting name, and belonged to another kind in the last `seconds`, are left out.
        """
        owner = self._batch.kind.controls or self._batch.kind.name
        strangers = self.pods("kube_pod_owner", matcher("owner_kind", f"{owner}|<none>|", "!~"))
        own = f"max by ({labels}) ({expression}) unless on (pod) last_over_time({strangers}[{seconds}s])"
        return f'label_replace({own}, "{WORKLOAD}", "{self._captured}", "pod", {json.dumps(self._capturing_pattern)})'

    def _select(self, metric: str, *matchers: str) -> str:
        return f"{metric}{{{', '.join([*matchers, *self._matchers])}}}"
