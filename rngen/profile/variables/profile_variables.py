"""A profile's variables: which exist, what the built-in ones are, and the scopes of its top and its workloads."""

import re
from collections import ChainMap
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial

from rngen.diagnostics.finding import Finding, Location, Severity
from rngen.diagnostics.wording import closest
from rngen.profile.layering.merging import Layer, contributions
from rngen.profile.parameters import Parameters
from rngen.profile.variables.scope import COMMAND_LINE, BuiltIn, Definition, Scope, VariableError, definitions_in
from rngen.profile.variables.substitution import Outline, Substitution, outline_of
from rngen.profile.variables.syntax import OPENING, REFERENCE, Deferred
from rngen.profile.variables.unsubstituted import variables_without_dollar

_NEVER_SUBSTITUTED = ("vars", "extends", "archetype")


class ProfileVariables:
    def __init__(self, files: Sequence[Layer], environment: str, parameters: Parameters) -> None:
        """`files` are whole files, weakest first, and `environment` is as it is written."""
        self._files = files
        self._parameters = parameters
        self._given = {name: Definition(name, text) for name, text in parameters.variables.items()}
        self._at_top = definitions_in(files)
        self._defined = {name for section in _sections(files) for name in section.get("vars") or ()}
        self._known_names = self._defined | self._given.keys()
        self._outlines: dict[int, Outline] = {}
        built_in: BuiltIn = {"environment": lambda scope: scope.substitute(environment), "namespace": self._namespace}
        self.top = Scope(ChainMap(self._given, self._at_top), built_in, self._known_names)

    @staticmethod
    def are_used(files: Sequence[Layer], parameters: Parameters) -> bool:
        return bool(parameters.variables) or any("vars" in section for section in _sections(files))

    def scope_of(self, name: str, layers: Sequence[Layer]) -> Scope:
        """Return the scope of a workload with these layers. Those that it takes through `like` are substituted."""
        built_in: BuiltIn = {
            "name": lambda _: name,
            "environment": lambda _: self.top.value("environment"),
            "namespace": partial(self._workload_namespace, layers),
            "tag": partial(_tag, name, layers),
        }
        definitions = ChainMap(self._given, definitions_in(layers), self._at_top)
        return Scope(definitions, built_in, self._known_names, name)

    def substitute(self, substitution: Substitution, layer: Layer, skipped_keys: Collection[str] = ()) -> Layer:
        if layer.built_in or layer.is_like:
            return layer
        if id(layer.data) not in self._outlines:  # an archetype's serves all of its workloads
            self._outlines[id(layer.data)] = outline_of(layer.data, (*_NEVER_SUBSTITUTED, *skipped_keys))
        return substitution.layer(layer, self._outlines[id(layer.data)])

    def with_profile_namespace(self, layer: Layer) -> Layer:
        """Return a workload's layer in whose `namespace` the variable of that name stands for the profile's."""
        written = layer.data.get("namespace")
        if not isinstance(written, Deferred):
            return layer

        def replacement(reference: re.Match[str]) -> str:
            return self.top.value("namespace") if reference[1] == "namespace" else reference[0]

        try:
            text = REFERENCE.sub(replacement, written)
        except VariableError:
            return layer  # substituting it for the workload fails too, and says where
        return layer._replace(data=layer.data | {"namespace": Deferred.of(text, written.validate)})

    def findings(self) -> Iterator[Finding]:
        """Yield the faults of the variables at the top, used or not, and warnings of those that are miswritten."""
        yield from (finding for finding, is_local in faults_of(self.top, self._at_top) if not is_local)
        yield from variables_without_dollar(self._files, self._known_names)
        undefined = self._given.keys() - self._defined
        if not undefined:
            return
        used = {name for file in self._files for name in REFERENCE.findall(file.document.source.text)}
        for name in sorted(undefined - used):
            intended = closest(name, self._defined | used)
            fix = f"did you mean `{intended}`?" if intended else "leave it out, or declare it under `vars`"
            location = Location(f"{COMMAND_LINE} {name}")
            yield Finding("variable-unused", Severity.WARNING, f"no file sets or uses `{name}`", fix, location)

    def _namespace(self, scope: Scope) -> str:
        namespace = self._parameters.namespace or _text_of(self._files, "namespace", scope)
        if namespace is None:
            message = "the variable `namespace` has no value, as the profile sets no namespace"
            raise VariableError(message, "set `namespace`, or give --namespace", is_local=True)
        return namespace

    def _workload_namespace(self, layers: Sequence[Layer], scope: Scope) -> str:
        return _text_of(layers, "namespace", scope) or self.top.value("namespace")


def faults_of(scope: Scope, definitions: Mapping[str, Definition]) -> Iterator[tuple[Finding, bool]]:
    """Yield the fault of each of these variables that has one, and whether it may work in another scope."""
    for name, definition in definitions.items():
        if definition.text and OPENING in definition.text:
            try:
                scope.value(name)
            except VariableError as exc:
                yield exc.finding(definition.locate()), exc.is_local


def _sections(files: Sequence[Layer]) -> Iterator[Mapping[str, dict[str, str] | None]]:
    """Yield each part of the files where `vars` may stand."""
    for file in files:
        yield file.data
        yield from filter(None, (file.data.get("defaults"), file.data.get("overrides")))
        for key in ("archetypes", "workloads"):
            yield from filter(None, (file.data.get(key) or {}).values())


def _text_of(layers: Sequence[Layer], key: str, scope: Scope) -> str | None:
    setters = contributions(layers, (key,))
    if not setters:
        return None
    layer, text = setters[-1]
    return str(text) if layer.is_like else scope.substitute(text)


def _tag(workload: str, layers: Sequence[Layer], scope: Scope) -> str:
    image = _text_of(layers, "image", scope) or ""
    tag = image.partition("@")[0].rpartition("/")[2].partition(":")[2]
    if not tag:
        message = f"the variable `tag` has no value, as the image of `{workload}` has no tag"
        raise VariableError(message, "give the image a tag; with a digest, write `IMAGE:TAG@DIGEST`", is_local=True)
    return tag
