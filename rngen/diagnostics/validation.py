"""pydantic's errors as findings, in the author's words."""

from collections.abc import Iterator

from pydantic_core import ErrorDetails, ValidationError

from rngen.data import DataPath, Json, dotted
from rngen.diagnostics.finding import Finding, error
from rngen.diagnostics.positions import Document
from rngen.diagnostics.wording import closest, described, listed, suggest

_EXPECTED = {
    "dict": ("a map", "write `key: value` lines, indented under it"),
    "model": ("a map", "write `key: value` lines, indented under it"),
    "list": ("a list", "write it as `[one, two]`"),
    "string": ("text", "put the text in quotes"),
    "int": ("a whole number", "write digits alone, without a unit"),
    "float": ("a number", "write digits alone, with a point for decimals"),
    "bool": ("true or false", "write `true` or `false`"),
}
_BOUNDS = {"ge": "at least", "gt": "more than", "le": "at most", "lt": "less than"}
_DEEPEST_HINT = 2


class BadValueError(ValueError):
    """A validator's error, with its fix. `path` leads from the validated value to the fault."""

    def __init__(self, message: str, fix: str, *path: str | int) -> None:
        super().__init__(message)
        self.fix = fix
        self.path = path


def error_path(detail: ErrorDetails) -> DataPath:
    cause = detail.get("ctx", {}).get("error")
    path = tuple(step for step in detail["loc"] if step != "[key]")
    if isinstance(cause, BadValueError):
        return path + cause.path
    return path


def explain(exc: ValidationError, document: Document, json_schema: Json) -> list[Finding]:
    """Return a finding for each error. The models' JSON Schema supplies the keys for "did you mean"."""
    return [explain_one(detail, document, json_schema) for detail in exc.errors(include_url=False)]


def explain_one(detail: ErrorDetails, document: Document, json_schema: Json) -> Finding:
    path = error_path(detail)
    if detail["type"] == "extra_forbidden":
        return _unknown_key(path, detail["input"], document, json_schema)
    name = next((f"`{step}`" for step in reversed(path) if isinstance(step, str)), "the file")
    if detail["type"] == "missing":
        return error("missing-value", f"{name} is missing", f"add `{dotted(path)}`", document.locate(path))
    message, fix = _bad_value(name, detail)
    if isinstance(detail["input"], str) and "${{" in detail["input"] and "[key]" not in detail["loc"]:
        fix = "a variable stands only in text; write the value, and let each environment's file set its own"
    if _is_under_sensitive_name(path, detail["input"]):
        message = message.replace(described(detail["input"]), "a hidden value")
    return error("bad-value", message, fix, document.locate(path, key=detail["loc"][-1:] == ("[key]",)))


def _unknown_key(path: DataPath, value: object, document: Document, json_schema: Json) -> Finding:
    location = document.locate(path, key=True)
    where = f"under `{dotted(path[:-1])}`" if path[:-1] else "at the top of the file"
    # YAML reads a password in braces as a map, and its text as a key.
    may_be_text = value is None or path[-3:-2] == ("env",)
    if may_be_text and _is_under_sensitive_name(path[:-1], path[-1]) and not intended_key(path, json_schema):
        keys = listed((f"`{key}`" for key in keys_at(path[:-1], json_schema)), "or")
        return error(
            "unknown-key", f"unknown key {where}", f"quote text that starts with `{{`, or use {keys}", location
        )
    return error("unknown-key", f"unknown key {described(path[-1])} {where}", _key_fix(path, json_schema), location)


def _is_under_sensitive_name(path: DataPath, value: object) -> bool:
    from rngen.diagnostics.credentials.suspected import is_sensitive_name

    names = [step for step in path if isinstance(step, str) and step != "value"]
    is_scalar = isinstance(value, str | int | float) and value not in names
    return is_scalar and any(map(is_sensitive_name, names[-1:]))


def _bad_value(name: str, detail: ErrorDetails) -> tuple[str, str]:
    """Return the message and the fix for a value that failed validation."""
    context = detail.get("ctx", {})
    given = described(detail["input"])
    cause = context.get("error")
    if isinstance(cause, Exception):
        return str(cause), getattr(cause, "fix", f"correct {name}")
    if detail["type"] == "literal_error":
        return f"{name} cannot be {given}", suggest(str(detail["input"]), context["expected"].split("'")[1::2])
    for key, words in _BOUNDS.items():
        if key in context:
            return f"{name} is {given}, but must be {words} {context[key]}", f"write {words} {context[key]}"
    shape, _, complaint = detail["type"].partition("_")
    if shape in _EXPECTED and complaint in ("type", "parsing", "from_float"):
        return f"{name} must be {_EXPECTED[shape][0]}, but is {given}", _EXPECTED[shape][1]
    return f"{name} cannot be {given}", detail["msg"].replace("Input should be", "write").lower()


def intended_key(path: DataPath, root: Json) -> str | None:
    """Return the key that an unknown one is a misspelling of, unless something else explains it."""
    if _misplaced_key_fix(path, root):
        return None
    return closest(str(path[-1]), keys_at(path[:-1], root))


def _key_fix(path: DataPath, root: Json) -> str:
    return _misplaced_key_fix(path, root) or suggest(str(path[-1]), keys_at(path[:-1], root))


def _misplaced_key_fix(path: DataPath, root: Json) -> str | None:
    """Return the fix for a key that is mistyped as YAML, or that belongs somewhere else."""
    key = str(path[-1])
    if ":" in key:
        return "put a space after the colon"
    if key != key.strip():
        return "retype this line's indentation: it holds a non-breaking space"
    outer, _, inner = key.partition(".")
    if inner and outer in keys_at(path[:-1], root):
        return f"a dot stands for nesting: write `{outer}:`, and indent `{inner.partition('.')[0]}:` under it"
    if key == "enabled" and len(path) > 1:
        return f"remove it, as the section itself asks for this; to do without, write `{path[-2]}: null`"
    for schema in _schemas_at(path[:-1], root):
        spelling = schema.get("x-elsewhere", {}).get(key)
        if spelling:
            return f"a profile spells this `{spelling}`"
    below = [f"`{dotted(found)}`" for found in _find_below(key, path[:-1], root)]
    if below:
        return f"did you mean {listed(below, 'or', 3)}?"
    for depth in reversed(range(len(path) - 1)):
        if key in keys_at(path[:depth], root):
            where = f"under `{dotted(path[:depth])}`" if depth else "at the top"
            return f"indent it less: it belongs {where}"
    return None


def _find_below(key: str, parent: DataPath, root: Json) -> list[DataPath]:
    """Return the paths, a level or two below a parent, at which a key is allowed."""
    level: list[DataPath] = [()]
    for _ in range(_DEEPEST_HINT):
        level = [(*steps, child) for steps in level for child in keys_at(parent + steps, root)]
        found = [(*steps, key) for steps in level if key in keys_at(parent + steps, root)]
        if found:
            return found
    return []


def keys_at(path: DataPath, root: Json) -> list[str]:
    """Return the keys that the schema allows at a path."""
    return [key for schema in _schemas_at(path, root) for key in schema.get("properties", ())]


def _schemas_at(path: DataPath, root: Json) -> list[Json]:
    schemas = list(_alternatives(root, root))
    for step in path:
        children = [_child_schema(schema, step) for schema in schemas]
        schemas = [found for child in children if isinstance(child, dict) for found in _alternatives(child, root)]
    return schemas


def _child_schema(schema: Json, step: str | int) -> object:
    if isinstance(step, int):
        return schema.get("items")
    return schema.get("properties", {}).get(step, schema.get("additionalProperties"))


def _alternatives(schema: Json, root: Json) -> Iterator[Json]:
    yield schema
    if "$ref" in schema:
        yield from _alternatives(root["$defs"][schema["$ref"].rpartition("/")[2]], root)
    for alternative in schema.get("anyOf", ()):
        yield from _alternatives(alternative, root)
