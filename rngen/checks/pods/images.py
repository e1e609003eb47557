"""Rules on image references."""

import re

from rngen.checks.registry import Category, Outcomes, rule
from rngen.diagnostics.finding import Severity
from rngen.kube.images import image_name, is_bare_tag, is_placeholder, is_valid_image
from rngen.kube.index import Index
from rngen.kube.violation import Violation
from rngen.kube.workloads import Container

_MOVING_TAG = re.compile(r"(latest|stable|main|master|develop|dev|edge|nightly|lts|alpine|slim)(-[a-z]+)*")


@rule("image-invalid", Severity.ERROR, Category.PODS, Container)
def image_invalid(container: Container, index: Index) -> Outcomes:
    """A container's image is not an image reference.

    The API server does not parse references, so the fault shows only when a pod is to start. A reference is a name in
    lower case, then optionally `:TAG` and `@DIGEST`. An empty name or tag usually comes from an unset variable.
    A tag alone, such as `2.5.0`, `v1.2.3` or a commit's hash, is no image.

    Bad:
        container: {image: "registry.example.com/shop:1.0.0+build5"}

    Good:
        container: {image: "registry.example.com/shop:1.0.0_build5"}
    """
    image = container.data.get("image")
    path = (*container.path, "image")
    if image and is_bare_tag(image):
        message = f"the image of {container} is a tag with no name"
        why = f"No new pod starts: the kubelet tries to pull a repository called `{image}`."
        yield Violation(container.manifest, path, message, why, f"write `NAME:{image}`")
    elif image and not is_valid_image(image) and not is_placeholder(image):
        cause, advice = _cause_and_advice(image)
        why = "No new pod starts: the kubelet reports InvalidImageName."
        yield Violation(container.manifest, path, f"the image of {container} {cause}", why, advice)


@rule("image-placeholder", Severity.WARNING, Category.PODS, Container)
def image_placeholder(container: Container, index: Index) -> Outcomes:
    """A container's image is a placeholder, such as `ko://...` or `${TAG}`.

    It works only if a later tool, such as ko, envsubst or Flux, fills it in before it is applied. If one does, waive
    this rule. `ko://` says which tool does, and is a note.

    Bad:
        container: {image: "registry.example.com/shop:${TAG}"}

    Good:
        container: {image: "registry.example.com/shop:1.0.0"}
    """
    image = container.data.get("image")
    if image and not is_valid_image(image) and is_placeholder(image):
        message = f"the image of {container} is a placeholder"
        why = "Applied as it is, no new pod starts: the kubelet reports InvalidImageName."
        advice = "write the image itself, or waive this rule if a later tool fills it in"
        severity = Severity.NOTE if image.startswith("ko://") else None
        yield Violation(container.manifest, (*container.path, "image"), message, why, advice, severity=severity)


@rule("moving-image-tag", Severity.NOTE, Category.PODS, Container)
def moving_image_tag(container: Container, index: Index) -> Outcomes:
    """An image has no tag, or one that moves, such as `latest` or `main`.

    Pods that start at different times then run different code, a new build rolls nothing out, and a rollback restores
    nothing. A digest pins any tag.

    Bad:
        container: {image: "registry.example.com/shop:latest"}

    Good:
        container: {image: "registry.example.com/shop:1.0.0"}
    """
    image = container.data.get("image", "")
    tag = image.rpartition("/")[2].partition(":")[2]
    if (not tag or _MOVING_TAG.fullmatch(tag)) and is_valid_image(image) and not is_bare_tag(image):
        yield Violation(
            container.manifest,
            (*container.path, "image"),
            f"the image of {container} follows the tag `{tag or 'latest'}`",
            "A pod that starts later may run other code, and a rollback does not bring the old code back.",
            "name a version or a digest",
        )


def _cause_and_advice(image: str) -> tuple[str, str]:
    name = image_name(image)
    if any(character.isspace() for character in image):
        return "holds a space or a line break", "remove it"
    if "://" in image:
        return "is a URL", "remove the scheme, such as `https://`"
    if not name or name.endswith("/"):
        return "has no name", "write `NAME:TAG`; is a variable unset?"
    if image.endswith((":", "@")):
        return "has an empty tag or digest", "write `NAME:TAG`; is a variable unset?"
    if not is_valid_image(name):
        return "has a name that is not valid", "use lower-case letters and digits, joined by `.`, `_`, `-` or `/`"
    if not is_valid_image(image.partition("@")[0]):
        return (
            "has a tag that is not valid",
            "use up to 128 letters, digits and `_.-`, with no `.` or `-` first",
        )
    return "has a digest that is not valid", "write `@sha256:` and 64 lower-case hex digits"
