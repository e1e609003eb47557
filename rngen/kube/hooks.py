"""How long a preStop hook sleeps, whether natively or in a shell."""

import math
import re

from rngen.diagnostics.paths import Json

_SLEEP = re.compile(r"""(?<![\w.-])sleep\s+["']?([^\s;&|"')]+)["']?(\s*&(?!&))?""")
_DURATION = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?)([smh]?)")
_BRANCH = re.compile(r"\b(?:else|elif|case)\b|\|\|\s*sleep")
_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600}


def hook_script(hook: Json) -> str:
    return " ".join(hook.get("exec", {}).get("command", ()))


def sleep_seconds(hook: Json) -> int | None:
    """The least that the hook waits: 0 if it has no sleep, and None if a length is not written as a number."""
    if "sleep" in hook:
        return int(hook["sleep"].get("seconds", 0))
    script = hook_script(hook)
    lengths = [_DURATION.fullmatch(length) for length, in_background in _SLEEP.findall(script) if not in_background]
    seconds = [float(length[1]) * _UNITS[length[2]] for length in lengths if length]
    if len(seconds) < len(lengths):
        return None
    return math.ceil(min(seconds, default=0) if _BRANCH.search(script) else sum(seconds))
