"""Which images `set-image` is to set, and to what: from its arguments, or from another environment."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from rngen.diagnostics.finding import InputError, Location, error
from rngen.diagnostics.wording import suggest
from rngen.edit.containers import ImageSite, image_sites
from rngen.kube.images import ImageReference, image_name, parse_reference
from rngen.profile.profile import Profile

Sites = Mapping[str, ImageSite]
NewImages = dict[str, str]
"""By the NAME of their containers."""


def parse_wanted(text: str) -> ImageReference:
    """Parse a REF from the command line. Raise ValueError, with the reason."""
    if re.fullmatch(r"\w[\w.-]*", text):
        raise ValueError(f"`{text}` could be a tag or an image; write `:{text}` for a tag, or `IMAGE:TAG`")
    reference = parse_reference(f"@{text}" if re.match(r"sha(256|384|512):", text) else text)
    if reference is None:
        is_unfinished = not text or text.endswith((":", "@"))
        hint = "is a variable unset?" if is_unfinished else "write `IMAGE:TAG`, `:TAG` or `@sha256:` and 64 hex digits"
        raise ValueError(f"`{text}` is not an image reference; {hint}")
    return reference


def given_images(wanted: Sequence[tuple[str, ImageReference]], profile: Profile, sites: Sites) -> NewImages:
    """Return the images that NAME=REF arguments ask for."""
    images: NewImages = {}
    names: dict[str, str] = {}
    groups = _groups(sites)
    for name, reference in wanted:
        site = _find(profile, sites, groups, name)
        image = reference.applied_to(site.image)
        if image is None:
            fix = "give a whole reference, as `IMAGE:TAG`; if an archetype has the image, set it in an environment"
            raise refuse(profile, site.owner.name, f"`{name}` has no image yet", fix)
        first_name = names.setdefault(site.target, name)
        if images.setdefault(site.target, image) != image:
            message = f"`{first_name}` and `{name}` are one container, with two images"
            raise refuse(profile, site.owner.name, message, "give one of them")
    return images


def promoted_images(other: Profile, names: Sequence[str], profile: Profile, sites: Sites) -> NewImages:
    """Return this profile's images at the versions that another runs, for the containers that both have."""
    our_targets = {_as_written(site): target for target, site in sites.items()}
    theirs = {our_targets.get(_as_written(site), target): site for target, site in image_sites(other).items()}
    groups, their_groups = _groups(sites), _groups(theirs)
    chosen = [] if names else list(sites.values())
    for name in names:
        _find(other, theirs, their_groups, name)
        chosen += groups.get(name) or [_find(profile, sites, groups, name)]
    images = {}
    for site in chosen:
        their_image = theirs[site.target].image if site.target in theirs else None
        # Registries may differ between environments. Another last name is another program.
        if site.image and their_image and _program(site.image) == _program(their_image):
            images[site.target] = image_name(site.image) + their_image.removeprefix(image_name(their_image))
        elif site.target in names:
            message = f"`{site.target}` runs {site.image} here, and another image in {other.name}: {their_image}"
            raise refuse(profile, site.owner.name, message, "set it with NAME=REF")
    if not images:
        message = f"{other.name} runs none of these images, so there is nothing to promote"
        raise refuse(profile, "", message, "set them with NAME=REF")
    return images


def _as_written(site: ImageSite) -> str:
    """Return a NAME with the variables of its workload's key, such as `${{ environment }}-api`."""
    key = next((layer.path[1] for layer in site.owner.layers if layer.is_own), site.owner.name)
    return f"{key}{site.target.removeprefix(site.owner.name)}"


def refuse(profile: Profile, workload: str, message: str, fix: str, rule: str = "bad-value") -> InputError:
    file = profile.files[-1]
    location = Location(profile.name)
    if "workloads" in file.data:
        location = file.document.locate(("workloads", workload), key=True)
    return InputError(error(rule, message, fix, location))


def _program(image: str) -> str:
    return image_name(image).rpartition("/")[2]


def _groups(sites: Sites) -> dict[str, list[ImageSite]]:
    """Return the images of each workload and each raw object, by its name."""
    groups = defaultdict(list)
    for site in sites.values():
        groups[site.owner.name].append(site)
        if site.path[0] == "objects":
            groups[str(site.path[1])].append(site)
    groups.pop("", None)
    return dict(groups)


def _find(profile: Profile, sites: Sites, groups: Mapping[str, list[ImageSite]], name: str) -> ImageSite:
    if name in sites:
        return sites[name]
    if name in groups:  # a raw object
        main = [site for site in groups[name] if "initContainers" not in site.path]
        if len(main) != 1:
            fix = suggest("", [site.target for site in groups[name]])
            raise refuse(profile, "", f"`{name}` has several images", fix)
        return main[0]
    group, _, container = name.rpartition("/")
    if group not in groups:
        is_object = name[:1].isupper()
        wanted = name if is_object else name.partition("/")[0]
        choices = [known for known in groups if known[:1].isupper() == is_object]
        message = f"there is no {'object with an image' if is_object else 'workload'} `{wanted}`"
        raise refuse(profile, wanted, message, suggest(wanted, choices) if choices else "give the profile that has it")
    main_name = sites[group].owner.values.get("container", group) if group in sites else None
    if container == main_name:
        return sites[group]
    choices = [site.target.rpartition("/")[2] if site.target != group else str(main_name) for site in groups[group]]
    raise refuse(profile, group, f"`{group}` has no container or job `{container}`", suggest(container, choices))
