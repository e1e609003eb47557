"""The Kubernetes versions that rngen knows. A version is its minor number: 34 for 1.34."""

import re

OLDEST = 30
NEWEST = 37
HPA_TOLERANCE_SINCE = 35
"""The first version that keeps an HPA's `tolerance` with default feature gates."""


def parse_version(text: str) -> int:
    """The minor number of `1.34`, `v1.34.3` or `1.34.3-eks-1`. Raises ValueError outside the known range."""
    found = re.fullmatch(r"v?1\.([0-9]{1,3})(\.[0-9]+)?([-+].*)?", text.strip())
    if not found or not OLDEST <= int(found[1]) <= NEWEST:
        raise ValueError(f"`{text}` is not a Kubernetes version from 1.{OLDEST} to 1.{NEWEST}")
    return int(found[1])
