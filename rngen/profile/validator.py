"""Validates one file of a profile with pydantic's engine, on the schema compiled from the models."""

import json
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import SchemaValidator, ValidationError

from rngen.diagnostics.finding import Finding
from rngen.diagnostics.paths import DataPath, Json, dig
from rngen.diagnostics.positions import Document
from rngen.diagnostics.validation import error_path, explain_one
from rngen.profile import kubernetes_fields, shorthands, values

VALIDATOR_FILE = Path(__file__).with_name("validator.json")
JSON_SCHEMA_FILE = Path(__file__).with_name("profile.schema.json")
_MODULES = {"values": values, "shorthands": shorthands, "kubernetes_fields": kubernetes_fields}


class Validated(NamedTuple):
    data: Json
    """The file in its long form, without the values that were refused."""
    findings: list[Finding]
    refused: list[DataPath]


def validate_layer(document: Document) -> Validated:
    """Go on without what is wrong, so that one run can report the problems of later steps too."""
    data, findings, refused = document.data, [], []
    while True:
        try:
            return Validated(_validator().validate_python(data), findings, refused)
        except ValidationError as problem:
            details = problem.errors(include_url=False)
        findings += [explain_one(detail, document, json_schema()) for detail in details]
        paths = [error_path(detail) for detail in details]
        refused += paths
        data = _without(data, paths)


@cache
def json_schema() -> Json:
    schema: Json = json.loads(JSON_SCHEMA_FILE.read_bytes())
    return schema


@cache
def _validator() -> SchemaValidator:
    return SchemaValidator(json.loads(VALIDATOR_FILE.read_bytes(), object_hook=_with_functions))


def _with_functions(node: Json) -> Any:
    if "call" not in node:
        return node
    module, name, *arguments = node["call"]
    function = getattr(_MODULES[module], name)
    return partial(function, *arguments) if arguments else function


def _without(data: Any, paths: list[DataPath]) -> Any:
    """A copy of a map, less the values at these paths. Where a path enters a list or a short form, all of that goes."""
    if not isinstance(data, dict):
        return {}
    below: dict[str | int, list[DataPath]] = {}
    for path in paths:
        below.setdefault(path[0], []).append(path[1:])
    return {
        key: _without(value, below[key]) if key in below else value
        for key, value in data.items()
        if key not in below
        or all(rest and dig(value, rest[0]) is not None and isinstance(value, dict) for rest in below[key])
    }
