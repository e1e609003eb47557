"""Finds credentials that are written out, to report them. In doubt, a value is not one."""

import re
from functools import lru_cache

from rngen.diagnostics.credentials.shapes import (
    ISSUED_TOKEN,
    ORACLE_USER,
    PGPASS_FIELDS,
    PRIVATE_KEY,
    SWITCH_VALUES,
    words_of,
)

_PASSWORD_NAME = (
    r"(password|passwd|passphrase|(require|store|key)pass|masterauth|_(pass|pw)|(^|_)pwd"
    r"|(db|pg|sql|redis|mongo|smtp|mail|ftp|ldap|admin|root)(pass|pwd?))$"
)
_OTHER_NAME = (
    r"(apikey|(^|_)(secret|token)|stripe_sk|(^|_)(git|github|gh|gitlab|azure|devops|ado|docker|dockerhub)_pat"
    r"|(api|secret|private|secret_access|encryption|signing|license|master|account)_key)$"
)
_SUFFIXES = frozenset(("prod", "production", "staging", "dev", "live", "old", "new", "value", "base", "b"))
_SWITCH_WORDS = frozenset(("allow", "use", "no", "ask", "enable", "disable", "skip", "require", "generate", "existing"))
_REFERENCE_WORDS = frozenset(("pull", "tls", "cert", "name", "max", "per", "checksum"))

# These patterns stay text: most runs need none of them, and `re` compiles each once.
_NOT_A_VALUE = (
    r"\.{0,2}/[a-z0-9_./-]*|/(etc|var|run|mnt|opt)/.*|.*\$[({].*|\$\w+|<.*>|\{\{.*|%.*[%s]|__\w+__|@\w+@|\*+"
    r"|(?i:unused|not[_ -]?used)([_ -][a-z]+)*|[\w+-]+:(//|[\w-]+[/:]).*"
)
_SECRET_FIELD = r"(?<![Cc]lient)Secret$|/.*secret$"  # such as `credentialsSecret`, or an annotation
_OBJECT_NAME = r"[a-z]+([/.-][a-z0-9]+)*"
_NO_PLACEHOLDER = r"(?![$<{*]|%(?![0-9A-Fa-f]{2}))"
_ADDRESS_WITH_PASSWORD = (
    rf"://[^/@\s:]{{0,200}}:{_NO_PLACEHOLDER}[^/@\s]{{1,200}}@"  # a URL
    rf"|:{_NO_PLACEHOLDER}[^/@\s:]{{1,200}}@(?:tcp|unix)\("  # Go's MySQL driver
    rf"|{ORACLE_USER}{_NO_PLACEHOLDER}[^@\s]{{1,200}}@"
)
_PGPASS_LINE = rf"{PGPASS_FIELDS}{_NO_PLACEHOLDER}[^\s:]{{1,200}}(?!\S)"
_PGPASS_COLONS = 4
_COMMENT = r"(?m)^[ \t]*(?:[#;]|//(?!\S{1,300}:_\w)).*"  # in `.npmrc`, a registry's settings start with `//`
_AUTHORIZATION = r"\b(?:Bearer|Basic) (?=[\w.+/-]{0,40}[\d=])[\w.+/=-]{12}"
_SETTINGS = (
    # `name = value` or `name: value`, as a whole line; a word in capitals is code
    r"""(?m)^[ \t]{0,80}(?:export )?([\w.-]{1,100})[ \t]{0,40}(?:=|: )[ \t]{0,40}"""
    r"""(?![A-Z_]+\s*$)(\w[^\s"'(\[;,]{0,500})[ \t\r]*$""",
    # the same with the value in quotes, anywhere
    r"""(?<![\w.-])([\w.-]{1,100})["']? {0,3}(?:=>?|:) {0,3}["']([^\s"']{1,500})["']""",
    # in options, connection strings and queries
    r"""(?<![\w.-])([\w.-]{1,100})=(\w[^\s;&"'(\[,]{0,500})(?![^\s;&"'])""",
    r"<([\w.-]{1,100})>([^<\s]{1,500})</",
    r"(?m)^[ \t]{0,80}(requirepass|masterauth|password) +(\S{1,500})[ \t\r]*$",
    # in `.netrc`
    r"\b(?:machine|login)[ \t]{1,40}\S{1,253}[ \t]{1,40}(password)[ \t]{1,40}(\S{1,500})(?=[ \t\r]*(?:\n|\Z)| login )",
    # in YAML, on the line below its name
    r"(?m)^[ -]{0,80}([\w.-]{1,100}):(?: {1,40}[>|][+-]?)?[ \r]{0,40}\n {1,80}(\w\S{0,500})(?<!:)[ \t\r]*$",
)
_SETTING_HINT = re.compile("pass|pw|_pat|secret|token|key|auth")
_SHORTEST_TOKEN = 18


def is_literal_credential(name: str, value: str) -> bool:
    """Return whether a value is or holds a credential, and is no path, switch, placeholder or reference."""
    return _is_written_out(name, value) or _holds_credential(value)


def holds_private_key(text: str) -> bool:
    """Return whether text has a private key's header with a body. A script that only looks for the header has none."""
    if "KEY" not in text and "PuTTY" not in text:
        return False
    return re.search(rf"(?:{PRIVATE_KEY})(?:\s|\\[rn]|:){{0,200}}[\w+/]", text) is not None


@lru_cache(maxsize=1024)
def _holds_credential(text: str) -> bool:
    if "@" in text and re.search(_ADDRESS_WITH_PASSWORD, text):
        return True
    if text.count(":") >= _PGPASS_COLONS and re.search(_PGPASS_LINE, re.sub(_COMMENT, "", text)):
        return True
    if len(text) >= _SHORTEST_TOKEN and (
        holds_private_key(text) or re.search(f"{ISSUED_TOKEN}|{_AUTHORIZATION}", text)
    ):
        return True
    if not _SETTING_HINT.search(text.lower()):
        return False
    active = re.sub(_COMMENT, "", text)
    return any(_is_written_out(*setting) for pattern in _SETTINGS for setting in re.findall(pattern, active))


def _is_written_out(name: str, value: str) -> bool:
    if not _names_credential(name) or value.lower() in SWITCH_VALUES or "\n" in value.strip():
        return False
    if name.lower() == "pwd" and value.startswith(("/", ".")):  # the working directory
        return False
    if re.search(_SECRET_FIELD, name) and re.fullmatch(_OBJECT_NAME, value):
        return False
    return not re.fullmatch(_NOT_A_VALUE, value.strip()[:1000])


@lru_cache(maxsize=4096)
def _names_credential(name: str) -> bool:
    words = list(words_of(name))
    while words and words[-1] in _SUFFIXES:
        words.pop()
    if not _SWITCH_WORDS.isdisjoint(words[:-1]):
        return False
    joined = "_".join(words)
    if re.search(_PASSWORD_NAME, joined) or name == "_auth":  # as npm spells it
        return True
    # `--secret` and `TLS_SECRET` take the name of a Secret.
    return bool(re.search(_OTHER_NAME, joined)) and _REFERENCE_WORDS.isdisjoint(words) and name != "--secret"
