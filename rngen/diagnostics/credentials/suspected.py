"""Finds what may be a credential, to hide it. In doubt, a value is one."""

import re
from collections.abc import Iterator
from functools import lru_cache

from rngen.diagnostics.credentials.literal import is_literal_credential
from rngen.diagnostics.credentials.shapes import (
    ISSUED_TOKEN,
    ORACLE_USER,
    PGPASS_FIELDS,
    PRIVATE_KEY,
    SWITCH_VALUES,
    VARIABLE_OR_PATH,
    is_reference_field,
    words_of,
)
from rngen.diagnostics.credentials.short_options import PASSWORD_OPTION

_SENSITIVE_WORD = re.compile(
    r".*(passw|passphrase|passcode|pwd|secret|token(?!iz)|credential).*|(?!bypass|compass).*pass|.*keys?"
    r"|.{0,8}pw|sk|userlist|netrc|creds?|salt|pepper|psk|pat|jwt|bearer|hmac|dsn|mnemonic|authorization"
)
_SENSITIVE_ENDING = re.compile(
    r"(auth|(^|_)(pin|otp|totp|sas|sig|signature|seed|cookie|session|licen[cs]e|webhook(_ur[il])?"
    r"|auth_(headers?|string|users|accounts)|otlp(_[a-z]+)?_headers|honeycomb_team))$"
)
_DESCRIBES = frozenset(
    """name names namespace ref refs file files filename path dir directory url uri endpoint host port address server
    service provider store class type kind mode method algorithm format policy prefix header field label selector
    issuer audience scope user username email region version enabled disabled required optional ttl timeout expiry
    expiration lifetime interval duration seconds minutes hours days length size count limit cost rounds""".split()  # noqa: SIM905
)
"""Last words which say that a setting is about a credential, and is not one."""
_KEY_OF_DATA = re.compile(
    r"(^|_)(partition|routing|binding|sort|range|shard|sharding|foreign|idempotency|cache|group|label|topology)_keys?$"
)
"""Keys that find or group data, and unlock nothing."""
_LIST_OF_PAIRS = re.compile(
    r"""(?i:headers|users|accounts|logins)["']?(?:: |=)["']?(?=[\w.@-]{1,100}(?:=|:(?![\d/ ]))[^$])"""
)
"""A setting such as `FTP_USERS: name:password` or `EXTRA_HEADERS: name=value`."""
_AMOUNT_WORDS = frozenset(("max", "min", "per", "num", "secrets", "tokens"))
_NGINX_UPSTREAM = re.compile(r"(proxy|fastcgi|uwsgi|grpc)_pass\s")

_NAME_AND_SEPARATOR = re.compile(
    r"""(?<![\w./@-])(?<!image:\ )(?P<name>[\w.-]{1,100})
    (?: [\\"']{0,2}\]?\ {0,40}(?:=>|:=|[=:])                # name = value
      | [\\"']{0,2},?\ {0,40}[\\"']{0,2}value[\\"']{0,2}\ ?[=:] # {name: NAME, value: value}
      | (?:</\w+>\s{0,40}<value|[\\"']{0,2})>                # <name>value</name>
      | [\\"']{1,2},                                        # define("NAME", "value")
      | (?P<loose>,?[\ \t])                                 # name value
    )[\ \t]*""",
    re.VERBOSE,
)
_VALUE = re.compile(
    r"""(["']?)(\$?\{\{[^{}]*\}\}|\$\{\w+\}|[^\s"',;<}\]]*)\1(?:[,;]?\s*$|\s+#|[,;}\]]\s|[}\]]|</|\s+-)"""
)
_REFERENCE = re.compile(r'\{ ?"?(\w{1,40}Ref|valueFrom|secretName|name)"?: ')
_BEFORE_CREDENTIAL = re.compile(
    r"://[^/@\s:]{0,200}:(?!\$\(\w+\)@|\$\{\w+\}@|\d+/)(?=\S{1,300}@)"  # a URL's password
    r"|://(?=[^/@\s:]{16,200}@)"  # a token as a URL's user
    r"|(?<![\w.-])[\w.-]{1,60}[:/](?=[^\s@]{1,200}@(?:tcp\(|unix\(|//))"  # MySQL's and Oracle's addresses
    r"|\b(?:Bearer|Basic) (?![$\{])|(?i:identified by )"
    r"|(?<![\w-])(?:-u|--user)[ =,\x22\x27]{0,4}(?=[^\s:]{1,100}:\D)"
    rf"|{PASSWORD_OPTION}|{PGPASS_FIELDS}|{ORACLE_USER}(?![$\{{])"
    r'|(?:^[ \t]{0,80}|: [\x22\x27]\\?)"[\w.@-]{1,100}\\?"[ \t]{1,40}(?=\\?")'  # a line of PgBouncer's userlist.txt
    r"|(?:userlist\.txt|\.pgpass)[\x22\x27]?: (?![|>]|\{ ?file:)"
    r"|(?=\$(?:2[aby]|apr1|argon2\w*|[56])\$|\b(?:AKIA|ASIA)[A-Z0-9]{16}|\bsk-\w{20})"  # hashes, and short prefixes
    rf"|(?={ISSUED_TOKEN}|{PRIVATE_KEY})"
)
_LONG_WORD = re.compile(r"[A-Za-z0-9+]{20,}")
_CHANGE_OF_CLASS = re.compile(r"(?=[a-z][A-Z0-9]|[A-Z][0-9]|[0-9][A-Za-z])")


@lru_cache(maxsize=4096)
def may_be_credential(name: str, value: str) -> bool:
    """Return whether a value is better not shown, going by its name and by its text."""
    if _is_sensitive_setting(name, value.strip()) or is_literal_credential(name, value):
        return True
    if name in ("-u", "--user") and re.search(r":\D", value):
        return True
    if _LIST_OF_PAIRS.search(f"{name}={value}"):
        return True
    return name not in ("image", "name") and any(credential_start(line) is not None for line in value.split("\n"))


@lru_cache(maxsize=4096)
def is_sensitive_name(name: str) -> bool:
    """Return whether a variable, key, flag or header of this name may hold a credential."""
    words = words_of(name.rpartition("/")[2])
    if words and _SENSITIVE_ENDING.search("_".join(words)):
        return True
    if not words or words[-1] in _DESCRIBES or name.startswith(("checksum/", "literal-credential")):
        return False
    if _KEY_OF_DATA.search("_".join(words)):
        words = words[:-1]
    return any(_SENSITIVE_WORD.fullmatch(word) for word in words)


@lru_cache(maxsize=4096)  # most lines of a large file repeat
def credential_start(line: str) -> int | None:
    """Return the position from which a line of any format may hold a credential, or None."""
    return min(_possible_starts(line), default=None)


def _possible_starts(line: str) -> Iterator[int]:
    for setting in _NAME_AND_SEPARATOR.finditer(line):
        if _opens_credential(setting):
            yield setting.end()
            break
    if "\\n" in line:  # a whole file in quotes, where a value may be lines away from its name
        names = [name.end() for name in re.finditer(r"[\w.-]+", line) if is_sensitive_name(name[0])]
        if names:
            yield line.find('"', 0, names[0]) + 1
    for pattern in (_BEFORE_CREDENTIAL, _LIST_OF_PAIRS):
        lead = pattern.search(line)
        if lead:
            yield lead.end()
    for word in _LONG_WORD.finditer(line):
        if _looks_random(word[0]):
            yield max(line.rfind(separator, 0, word.start()) for separator in " =\"'") + 1
            break


def _opens_credential(setting: re.Match[str]) -> bool:
    name, line = setting["name"], setting.string
    if not is_sensitive_name(name) or _NGINX_UPSTREAM.match(line, setting.start()):
        return False
    if setting["loose"] and "," in setting["loose"] and not name.startswith("-"):
        return False  # an item of a list
    if setting["loose"] and name.lower() in ("license", "session", "signature"):
        return False  # prose
    if is_reference_field(name) and name != "secret" and line.startswith(":", setting.end("name")):
        return False
    if _REFERENCE.match(line, setting.end()):
        return False
    value = _VALUE.match(line, setting.end())
    return not value or _is_sensitive_setting(name, value[2])


def _is_sensitive_setting(name: str, value: str) -> bool:
    if not is_sensitive_name(name) or value.lower() in SWITCH_VALUES or VARIABLE_OR_PATH.fullmatch(value):
        return False
    return not (value.isdigit() and _AMOUNT_WORDS.intersection(words_of(name)))


def _looks_random(word: str) -> bool:
    """Return whether cases and digits alternate as in base64, and unlike in a hexadecimal digest or camelCase."""
    is_mixed = word != word.lower() and word != word.upper() and not word.isalpha()
    return is_mixed and len(_CHANGE_OF_CLASS.findall(word)) > len(word) / 4
