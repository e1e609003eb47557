"""All workloads and raw objects, each in the environments that have it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial

from rngen.data import DataPath, Json, texts_in
from rngen.importer.placement import Home
from rngen.importer.proof import Identity
from rngen.importer.trees import with_values
from rngen.profile.variables.syntax import REFERENCE

Texts = dict[str, str]
"""By environment."""


class Sharing(IntEnum):
    """How much an entry may take from elsewhere. One that fails the proof steps down."""

    NOTHING = 0
    VARIABLES = 1
    """Also files, and one text for all environments."""
    ARCHETYPE = 2
    LIKE = 3


@dataclass
class Entry:
    """A workload, or a raw object that is no workload's own."""

    key: str
    home: Home
    sharing: Sharing
    variants: dict[str, Json] = field(default_factory=dict)
    """Its fields, by environment. A raw object stands under `objects`, as it would on a workload."""
    renders: dict[str, list[Identity]] = field(default_factory=dict)
    version: str | None = None
    """The variable that has the version of its service's own image."""

    @property
    def is_workload(self) -> bool:
        return "/" not in self.key

    @property
    def service(self) -> str:
        """The name of its service, which is `shop` for `shop-${{ environment }}` too."""
        return without_variables(self.home.name)

    def replace_texts(self, changed: Mapping[DataPath, Texts]) -> None:
        for environment, fields in self.variants.items():
            self.variants[environment] = with_values(fields, partial(_changed_text, changed, environment))


@dataclass
class Estate:
    settings: dict[str, Json]
    """By environment."""
    entries: list[Entry]
    files: dict[str, str] = field(default_factory=dict)
    """The text of each config file, by its path."""

    def sharing(self, least: Sharing) -> list[Entry]:
        return [entry for entry in self.entries if entry.sharing >= least]

    def define(self, variable: str, values: Texts) -> None:
        for environment, value in values.items():
            self.settings[environment].setdefault("vars", {})[variable] = value

    @property
    def variable_names(self) -> set[str]:
        """Those at the top of any environment."""
        return {name for settings in self.settings.values() for name in settings.get("vars", ())}

    def unused_name(self, wanted: str) -> str:
        return numbered(wanted, self.variable_names)


def texts_by_path(variants: Mapping[str, Json]) -> dict[DataPath, Texts]:
    found: defaultdict[DataPath, Texts] = defaultdict(dict)
    for environment, fields in variants.items():
        for path, text in texts_in(fields):
            found[path][environment] = text
    return found


def _changed_text(changed: Mapping[DataPath, Texts], environment: str, path: DataPath, text: str) -> str:
    return changed[path][environment] if path in changed else text


def numbered(wanted: str, taken: set[str]) -> str:
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted}-{number}"
    return name


def reference(variable: str) -> str:
    return f"${{{{ {variable} }}}}"


def without_variables(name: str) -> str:
    """Return a name without those of its words that are variables, unless that leaves none."""
    words = [word for word in REFERENCE.sub("", name).split("-") if word]
    return "-".join(words) if words and REFERENCE.search(name) else name
