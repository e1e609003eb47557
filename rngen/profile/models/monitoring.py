"""Alerts and a dashboard."""

from typing_extensions import TypedDict

from rngen.profile.models.common import Companion
from rngen.profile.models.types import Switch


class Monitoring(TypedDict, total=False):
    alerts: Switch[Companion]
    """A PrometheusRule for the autoscaler, the probes and the disruption budget."""
    dashboard: Switch[Companion]
    """A Grafana dashboard, as a ConfigMap for Grafana's sidecar."""
