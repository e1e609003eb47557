"""Image references, whole or as a tag or digest alone."""

import re
from typing import NamedTuple

_PART = r"[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*"
_REFERENCE = re.compile(
    rf"""(?P<name>(?:(?:[A-Za-z0-9.-]+|\[[0-9A-Fa-f:]+\])(?::[0-9]+)?/)?{_PART}(?:/{_PART})*)?
    (?P<tag>:\w[\w.-]{{0,127}})?
    (?P<digest>@sha256:[0-9a-f]{{64}}|@sha384:[0-9a-f]{{96}}|@sha512:[0-9a-f]{{128}})?""",
    re.VERBOSE | re.ASCII,
)
_LONGEST = 600


class Reference(NamedTuple):
    name: str
    """Empty to keep the image that is there."""
    version: str
    """`:TAG`, `@DIGEST` or both."""

    def applied_to(self, image: str | None) -> str | None:
        """A new tag drops the old digest, which would win. A new digest drops the old tag, which would mislead."""
        if self.name:
            return self.name + self.version
        if not image:
            return None
        directory, slash, last = image.partition("@")[0].rpartition("/")
        return directory + slash + last.partition(":")[0] + self.version


def parse_reference(text: str) -> Reference:
    """Raises ValueError, with the reason."""
    written = f"@{text}" if re.match(r"sha(256|384|512):", text) else text
    if re.fullmatch(r"\w[\w.-]*", written):
        raise ValueError(f"`{text}` could be a tag or an image; write `:{text}` for a tag, or `IMAGE:TAG`")
    found = _REFERENCE.fullmatch(written) if 0 < len(written) <= _LONGEST else None
    if not found:
        is_unfinished = not written or written.endswith((":", "@"))
        hint = "is a variable unset?" if is_unfinished else "write `IMAGE:TAG`, `:TAG` or `@sha256:` and 64 hex digits"
        raise ValueError(f"`{text}` is not an image reference; {hint}")
    return Reference(found["name"] or "", (found["tag"] or "") + (found["digest"] or ""))
