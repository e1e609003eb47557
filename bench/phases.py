"""Where a render's time goes: `python bench/phases.py PROFILE` prints the seconds of each phase."""

import gc
import sys
import time
from itertools import pairwise
from pathlib import Path

PHASES = (
    "Import and compile",
    "Read and validate the profile",
    "Each workload, side by side: layer, render, parse, validate, check",
    "Rules across workloads",
)


def main() -> None:
    gc.disable()
    marks = [time.perf_counter()]
    from rngen.checks.engine import check
    from rngen.checks.registry import all_rules
    from rngen.load import Options, load_profile, render_profiles
    from rngen.profile.profile import Profile

    check(load_profile(Path(__file__).parent.parent / "profiles/dev.yaml", Options(34)))
    marks.append(time.perf_counter())
    profile = Profile.read(Path(sys.argv[1]))
    marks.append(time.perf_counter())
    (loaded,) = render_profiles([profile], Options(screen_with=list(all_rules().values())))
    marks.append(time.perf_counter())
    check(loaded)
    marks.append(time.perf_counter())
    print(*(end - start for start, end in pairwise(marks)))


if __name__ == "__main__":
    main()
