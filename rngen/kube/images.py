"""The grammar of image references, as container runtimes read them."""

import re
from functools import lru_cache
from typing import NamedTuple

_PART = r"[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*"
_REFERENCE = re.compile(
    rf"""(?P<name>(?:(?:[A-Za-z0-9.-]+|\[[0-9A-Fa-f:]+\])(?::[0-9]+)?/)?{_PART}(?:/{_PART})*)?
    (?P<tag>:\w[\w.-]{{0,127}})?
    (?P<digest>@sha256:[0-9a-f]{{64}}|@sha384:[0-9a-f]{{96}}|@sha512:[0-9a-f]{{128}})?""",
    re.VERBOSE | re.ASCII,
)
_LONGEST = 600
# ko's import paths, variables and template expressions, `<image>`, `__TAG__`, and a word in capitals for the name.
_PLACEHOLDER = re.compile(
    r"^ko://|\$[{(A-Za-z_]|\{\{|<[\w -]+>|__[A-Z]|%[A-Z_]+%|(?:^|/)[A-Z][A-Z0-9_-]+(?::[\w.-]+)?$"
)
# A version, a build number, a commit's hash or `latest`.
_BARE_TAG = re.compile(r"v?\d+(?:\.\d+)+(?:[-_+][\w.-]+)?|v?\d+|(?:sha-)?(?=[a-f]*\d)[0-9a-f]{7,40}|latest", re.ASCII)


class ImageReference(NamedTuple):
    """An image reference, or only its version."""

    name: str
    """The registry and repository. Empty for a version alone."""
    version: str
    """`:TAG`, `@DIGEST`, both or neither."""

    def applied_to(self, image: str | None) -> str | None:
        """Return the image that results when this reference replaces `image`, or None if neither has a name.

        A new tag drops the old digest, which would win. A new digest drops the old tag, which would mislead.
        """
        name = self.name or image_name(image or "")
        return name + self.version if name else None


def parse_reference(text: str) -> ImageReference | None:
    """Parse a reference or a version alone. Return None if the text is neither."""
    if not 0 < len(text) <= _LONGEST:
        return None
    found = _REFERENCE.fullmatch(text)
    if found is None:
        return None
    return ImageReference(found["name"] or "", (found["tag"] or "") + (found["digest"] or ""))


@lru_cache(maxsize=256)
def is_valid_image(image: str) -> bool:
    """Return whether a kubelet can parse the image. A name needs no version, but a version needs a name."""
    reference = parse_reference(image)
    return reference is not None and bool(reference.name)


def is_bare_tag(image: str) -> bool:
    """Return whether an image is only a tag, such as `2.5.0`, which the grammar would take for a name."""
    return _BARE_TAG.fullmatch(image[:_LONGEST]) is not None


def is_placeholder(image: str) -> bool:
    """Return whether an image that is not valid looks like text that a later tool fills in."""
    return _PLACEHOLDER.search(image[:_LONGEST]) is not None


def image_name(image: str) -> str:
    """Return the image without its tag and digest."""
    directory, slash, last = image.partition("@")[0].rpartition("/")
    return directory + slash + last.partition(":")[0]
