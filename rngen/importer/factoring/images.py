"""Variables for the registry, and for the version of each image that is released by environment."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rngen.data import DataPath, texts_in
from rngen.importer.factoring.estate import Entry, Estate, Sharing, Texts, numbered, reference, texts_by_path
from rngen.profile.variables.syntax import OPENING

_VERSIONED = re.compile(r"([^@$]+/)?([^/:@$]+)(:(?=[^/:@$]+$)|@(?=sha256:\w+$))(.+)")
_FEWEST_PROGRAMS = 3
_VERSION_LABEL = "app.kubernetes.io/version"
_OWN_VERSION = re.compile(
    r"((APP|APPLICATION|SERVICE|IMAGE|BUILD|RELEASE|GIT|DD|SENTRY)_)?(VERSION|TAG|RELEASE|SHA|COMMIT)"
)
_LOOKS_LIKE_VERSION = re.compile(r"(?=.*\d)(?=.*\D).{3,}|\d{5,}")


class _Image(NamedTuple):
    directory: str
    program: str
    separator: str
    tag: str
    """After `@`, the digest."""


class _Version(NamedTuple):
    variable: str
    tags: Texts


class _Mention(NamedTuple):
    """A text that holds an image's tag."""

    path: DataPath
    tags: Texts
    with_variable: Texts


def use_image_variables(estate: Estate) -> None:
    entries = estate.sharing(Sharing.VARIABLES)
    images: dict[str, list[_Image]] = {environment: [] for environment in estate.settings}
    for entry in entries:
        for environment, fields in entry.variants.items():
            images[environment] += filter(
                None, (_parse(text) for path, text in texts_in(fields) if path[-1] == "image")
            )
    registries = _define_registry(estate, images)
    versions = _define_versions(estate, images)
    mentions = {}
    tags_by_path: defaultdict[DataPath, set[str]] = defaultdict(set)
    for entry in entries:
        own_version = versions.get(entry.service)
        entry.version = own_version.variable if own_version else None
        mentions[entry.key] = list(_mentions_of_tag(entry, own_version))
        for mention in mentions[entry.key]:
            tags_by_path[mention.path].update(mention.tags.values())
    for entry in entries:
        changed = {
            path: _images_with_variables(texts, registries, versions)
            for path, texts in texts_by_path(entry.variants).items()
            if path[-1] == "image"
        }
        for mention in mentions[entry.key]:
            # With one tag it may be chance, as when `PAYMENTS_API_VERSION` is `v1.0.0` too.
            if len(tags_by_path[mention.path]) > 1 or _says_that_it_is_the_version(mention):
                changed[mention.path] = mention.with_variable
        entry.replace_texts(changed)


def _parse(text: str) -> _Image | None:
    found = _VERSIONED.fullmatch(text)
    return _Image(*found.groups("")) if found else None


def _images_with_variables(texts: Texts, registries: Texts, versions: dict[str, _Version]) -> Texts:
    """Return one container's images. A variable stands only where it gives the right value in every environment."""
    images = {environment: image for environment, text in texts.items() if (image := _parse(text))}
    if len(images) < len(texts):
        return texts
    in_registry = all(image.directory.startswith(f"{registries.get(key)}/") for key, image in images.items())
    version = versions.get(next(iter(images.values())).program)
    has_version = version and all(version.tags.get(key) == image.tag for key, image in images.items())
    changed = {}
    for environment, (directory, program, separator, tag) in images.items():
        prefix = reference("registry") + directory.removeprefix(registries[environment]) if in_registry else directory
        suffix = reference(version.variable) if version and has_version else tag
        changed[environment] = prefix + program + separator + suffix
    return changed


def _mentions_of_tag(entry: Entry, version: _Version | None) -> Iterator[_Mention]:
    """Yield the texts other than images that hold the entry's tag in each environment."""
    images = {environment: _parse(fields.get("image", "")) for environment, fields in entry.variants.items()}
    main_tags = {environment: image.tag for environment, image in images.items() if image and image.separator == ":"}
    for path, texts in texts_by_path(entry.variants).items():
        may_be_tag = path[-3:-2] == ("env",) or (path[-1] == _VERSION_LABEL and "selector" not in path)
        if (
            may_be_tag
            and texts.items() <= main_tags.items()
            and all(map(_LOOKS_LIKE_VERSION.fullmatch, texts.values()))
        ):
            yield _Mention(path, texts, dict.fromkeys(texts, reference("tag")))
        elif version and path[0] in ("command", "args", "env") and (changed := _with_version(texts, version)):
            yield _Mention(path, {environment: version.tags[environment] for environment in texts}, changed)


def _with_version(texts: Texts, version: _Version) -> Texts | None:
    changed = {}
    for environment, text in texts.items():
        tag = version.tags.get(environment, "")
        mention = re.compile(rf"(?<![\w.$]){re.escape(tag)}(?![\w.])")
        if not _LOOKS_LIKE_VERSION.fullmatch(tag) or not mention.search(text):
            return None
        changed[environment] = mention.sub(reference(version.variable), text)
    return changed


def _says_that_it_is_the_version(mention: _Mention) -> bool:
    """Return whether a text is the version label, a variable such as `APP_VERSION`, or a whole image reference."""
    path = mention.path
    if path[-1] == _VERSION_LABEL or (path[-3:-2] == ("env",) and _OWN_VERSION.fullmatch(str(path[-2]))):
        return True
    return all(f":{OPENING}" in text for text in mention.with_variable.values())


def _define_registry(estate: Estate, images: dict[str, list[_Image]]) -> Texts:
    """Return the registry that holds the most programs, if it has several in every environment, or differs."""
    registries = {}
    program_counts = []
    for environment, found in images.items():
        programs = dict.fromkeys((image.directory, image.program) for image in found if image.directory)
        for directory, count in Counter(directory for directory, _ in programs).most_common(1):
            registries[environment] = directory.removesuffix("/")
            program_counts.append(count)
    if len(registries) < len(images) or (min(program_counts) < _FEWEST_PROGRAMS and len(set(registries.values())) < 2):
        return {}
    estate.define("registry", registries)
    return registries


def _define_versions(estate: Estate, images: dict[str, list[_Image]]) -> dict[str, _Version]:
    """A program gets a variable if its tag differs by environment, or if it is a service's own and stands twice."""
    uses: defaultdict[str, defaultdict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for environment, found in images.items():
        for image in found:
            uses[image.program][environment][image.tag] += 1
    services = {entry.service for entry in estate.entries if entry.home.is_service}
    versions = {}
    taken = estate.variable_names
    for program, counts in sorted(uses.items()):
        tags = {environment: own.most_common(1)[0][0] for environment, own in counts.items()}
        is_repeated = program in services and any(counts[environment][tag] > 1 for environment, tag in tags.items())
        if is_repeated or len(set(tags.values())) > 1:
            name = numbered(re.sub(r"^(?=\d)|[^\w-]", "_", f"{program}-version", flags=re.ASCII), taken)
            taken.add(name)
            estate.define(name, tags)
            versions[program] = _Version(name, tags)
    return versions
