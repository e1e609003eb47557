"""Tells a credential that is written out from a setting that only has a word such as `secret` in its name."""

import re
from functools import lru_cache

_MENTION = r"(?i)pass(w|\b|_|phrase)|pwd|secret|token|credential|(api|access|private)[-_.]?key|://[^/@\s:]*:[^/@\s]*@"
_CREDENTIAL_NAME = re.compile(
    r"(PASSWORD|PASSWD|PASSPHRASE|APIKEY|(^|_)(SECRET|TOKEN)|_(PASS|PWD)|SECRET_KEY_BASE"
    r"|(API|SECRET|PRIVATE|SECRET_ACCESS|ENCRYPTION|SIGNING|LICENSE)_KEY)$"
)
_SWITCH = re.compile(
    r"(^|_)(ALLOW|USE|NO|ASK|ENABLE|DISABLE|SKIP|REQUIRE|GENERATE|EXISTING|PULL|TLS|CERT|NAME|MAX|PER)_"
)
_NOT_A_VALUE = re.compile(
    r"true|false|yes|no|on|off|none|null|[01]|\.{0,2}/.*|.*\$[({].*|<.*>|\{\{.*|[\w+-]+:(//|[\w-]+[/:]).*", re.I
)
_URL_PASSWORD = re.compile(r"://[^/@\s:]{0,200}:(?![$<{%*])[^/@\s]{1,200}@")
_INNER_PASSWORD = re.compile(r"""(?<![\w.-])([\w.-]{0,99}password)=(\w[^\s;&"']*)""", re.I)
"""As in `-Ddb.password=...` and in a connection string."""


def mentions_credential(text: str) -> bool:
    """Whether text is better not shown. It errs towards yes."""
    return re.search(_MENTION, text) is not None


def is_credential(name: str, value: str) -> bool:
    """Whether a variable's value is itself a credential, not a path, a switch or a reference. It errs towards no."""
    if "@" in value and _URL_PASSWORD.search(value):
        return True
    if "=" in value and any(_is_written_out(*setting) for setting in _INNER_PASSWORD.findall(value)):
        return True
    return _is_written_out(name, value)


def _is_written_out(name: str, value: str) -> bool:
    return _names_credential(name) and bool(value) and not _NOT_A_VALUE.fullmatch(value)


@lru_cache(maxsize=4096)
def _names_credential(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[-.]", "_", name).upper()
    return bool(_CREDENTIAL_NAME.search(words)) and not _SWITCH.search(words) and name != "--secret"
