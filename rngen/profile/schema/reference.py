"""The reference page, from the models' JSON Schema."""

from collections.abc import Iterator

from rngen.data import Json
from rngen.diagnostics.wording import listed

_INTRODUCTION = """\
# Profile reference

<!-- Made from the models: python scripts/generate.py -->

[Profiles](profiles.md) explains how files and layers combine. Any one file may leave out any field, or set it to
`null`; "required" means that some layer must set it. Defaults are those of `bare`, and the
[archetypes](archetypes.md) set many more. A duration is seconds, or text such as `90s`, `5m` or `1h`.
"""
_JSON_TYPES = {"object": "map", "array": "list", "string": "text", "boolean": "boolean", "integer": "integer"}


def reference(schema: Json) -> str:
    sections = [_INTRODUCTION]
    seen = {"Profile"}
    pending = [("Profile", schema)]
    documented: dict[tuple[str, str], str] = {}
    for name, model in pending:
        sections.append(_section(name, model, documented))
        for used in _models_in(model):
            if used not in seen:
                seen.add(used)
                # A workload comes before the archetype that repeats it.
                position = 1 if used == "Workload" else len(pending)
                pending.insert(position, (used, schema["$defs"][used]))
    return "\n".join(sections)


def _section(name: str, model: Json, documented: dict[tuple[str, str], str]) -> str:
    """Return a model's section. Fields that an earlier section explains are only named."""
    rows = []
    repeated: dict[str, list[str]] = {}
    for key, field in model.get("properties", {}).items():
        description = " ".join(field.get("description", "").split())
        if not description:
            continue
        first = documented.setdefault((key, description), name)
        if first == name or description.endswith("equired."):
            rows.append(f"| `{key}` | {_type(field)} | {description} |\n")
        else:
            repeated.setdefault(first, []).append(f"`{key}`")
    notes = [model.get("description", "")]
    if name != "Archetype":
        notes += [f"As in {_link(other)}: {listed(keys, most=99)}." for other, keys in repeated.items()]
    types = model.get("x-kubernetes")
    if types:
        names = [f"`{definition.rpartition('.')[2]}`" for definition in types]
        notes.append(f"Also any field of Kubernetes' {listed(names)}.")
    table = "| Field | Type | Meaning |\n| --- | --- | --- |\n" + "".join(rows) if rows else ""
    return "\n".join(filter(None, [f"## {name}\n", table, *(f"{note}\n" for note in notes if note)]))


def _type(schema: Json) -> str:
    if "anyOf" in schema:
        return _type(schema["anyOf"][0])
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        if "." in name:
            return f"Kubernetes `{name.rpartition('.')[2]}`"
        return _link(name)
    if "enum" in schema:
        return listed((f"`{choice}`" for choice in schema["enum"]), "or")
    if "title" in schema:
        return str(schema["title"])
    inner = schema.get("items") or schema.get("additionalProperties")
    if inner:
        return f"{_JSON_TYPES[schema['type']]} of {_type(inner)}"
    return _JSON_TYPES[schema["type"]]


def _link(name: str) -> str:
    return f"[{name}](#{name.lower()})"


def _models_in(schema: object) -> Iterator[str]:
    if isinstance(schema, list):
        for item in schema:
            yield from _models_in(item)
    elif isinstance(schema, dict):
        target = schema.get("$ref")
        if isinstance(target, str) and "." not in target:
            yield target.rpartition("/")[2]
        yield from _models_in([value for key, value in schema.items() if key != "$defs"])
