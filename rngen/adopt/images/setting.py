"""Sets images in one profile file, and proves each edit by reading it back."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rngen.adopt.images.references import Reference
from rngen.adopt.images.splicing import nested, with_value
from rngen.adopt.review.fields import changed_fields
from rngen.diagnostics.finding import InputError, Location, error, has_errors
from rngen.diagnostics.paths import Json, dig
from rngen.diagnostics.positions import Source
from rngen.diagnostics.wording import suggest
from rngen.files.reading import decode, read_bytes
from rngen.files.writing import write_files
from rngen.load import render_profile
from rngen.profile.merging import contributions, merge, merge_all
from rngen.profile.profile import Profile

_HOLDERS = ("sidecars", "initContainers", "jobs", "cronJobs")
_CODECS = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")


class ImageChange(NamedTuple):
    target: str
    old: str | None
    new: str


def set_images(path: Path, wanted: Sequence[tuple[str, Reference]], root: Path | None) -> list[ImageChange]:
    """Each target is `WORKLOAD` or `WORKLOAD/CONTAINER`. The file gets all of the edits, or none."""
    data = read_bytes(path)
    original = text = decode(str(path), data).text
    profile = _read(path, text, root)
    changes = []
    for target, reference in wanted:
        name, steps = _find(profile, target)
        old = dig(_values(profile, name), *steps)
        if not (new := reference.applied_to(old)):
            raise _refuse(profile, name, f"`{target}` has no image yet", "give a whole reference, as `IMAGE:TAG`")
        _refuse_override(profile, steps, new)
        if old != new or dig(profile.files[-1].data, "workloads", name, *steps) != new:
            text = with_value(text, ("workloads", name, *steps), new)
            profile = _read_back(profile, path, text, root, name, steps, new)
        _refuse_patch(profile, name, new)
        changes.append(ImageChange(target, old, new))
    if text != original:
        write_files({path.resolve(): _encoded_alike(text, original, data)})
    return changes


def _read(path: Path, text: str, root: Path | None) -> Profile:
    profile = Profile.read(path, root, source=Source(str(path), text))
    if has_errors(profile.findings):
        raise InputError(*profile.findings)
    return profile


def _values(profile: Profile, name: str) -> Json:
    try:
        return dict(profile.workload(name).values)
    except InputError:  # a service's own file may leave its archetype to the environments that extend it
        sections = (("defaults",), ("workloads", name), ("overrides",))
        return merge_all({}, (data for path in sections for _, data in contributions(profile.layers, path)))


def _find(profile: Profile, target: str) -> tuple[str, tuple[str, ...]]:
    """The workload, and the path of the image in it."""
    name, slash, container = target.partition("/")
    if name not in profile.workload_names:
        fix = suggest(name, profile.workload_names) if profile.workload_names else "give a profile that has workloads"
        raise _refuse(profile, name, f"there is no workload `{name}`", fix)
    values = _values(profile, name)
    holders = {str(key): (field, str(key)) for field in reversed(_HOLDERS) for key in values.get(field, ())}
    places = holders | {values.get("container", name): ()}
    if slash and container not in places:
        raise _refuse(profile, name, f"`{name}` has no container or job `{container}`", suggest(container, places))
    return name, (*(places[container] if slash else ()), "image")


def _refuse_override(profile: Profile, steps: tuple[str, ...], image: str) -> None:
    for layer, value in contributions(profile.layers, ("overrides", *steps))[-1:]:
        if value != image:
            message = "`overrides` sets this image, and would win over the workload's"
            location = layer.document.locate(("overrides", *steps))
            raise InputError(error("bad-value", message, "change it there, or move it to `defaults`", location))


def _refuse_patch(profile: Profile, name: str, image: str) -> None:
    """Patches apply to rendered objects, so only a render shows whether one replaces the image."""
    if "patches" in _values(profile, name):
        workloads = render_profile(profile, None).index.workloads
        images = [c.data.get("image") for m, pods in workloads.items() if m.facts.name == name for c in pods.containers]
        if images and image not in images:
            message = f"`patches` of `{name}` sets this image, and would win over the workload's"
            raise _refuse(profile, name, message, "take the image out of the patch")


def _read_back(
    before: Profile, path: Path, text: str, root: Path | None, name: str, steps: tuple[str, ...], image: str
) -> Profile:
    """The image must be the new one. Only images of the same workload may follow it, through an alias."""
    try:
        after = _read(path, text, root)
    except InputError:
        after = before
    if name in after.workload_names and dig(_values(after, name), *steps) == image:
        edit = nested(("workloads", name, *steps), image)
        expected, found = (merge(profile.files[-1].data, edit) for profile in (before, after))
        others = changed_fields(expected, found)
        if all(field.path[:2] == ("workloads", name) and field.path[-1] == "image" for field in others):
            return after
    message = f"the image of `{name}` cannot be set here without changing something else"
    raise _refuse(before, name, message, "write this workload out in place of the anchor or alias that it shares")


def _refuse(profile: Profile, name: str, message: str, fix: str) -> InputError:
    file = profile.files[-1]
    place = file.document.locate(("workloads", name), key=True) if "workloads" in file.data else Location(profile.name)
    return InputError(error("bad-value", message, fix, place))


def _encoded_alike(text: str, original: str, data: bytes) -> bytes:
    """In the encoding of the original, with its byte order mark if it had one."""
    forms = ((mark, codec) for codec in _CODECS for mark in ("", "\ufeff"))
    mark, codec = next(form for form in forms if (form[0] + original).encode(form[1]) == data)
    return (mark + text).encode(codec)
