"""Write the files that are made from the models: `python scripts/generate.py`."""

import json
from pathlib import Path

from rngen.profile.models.compiler import json_schema, validator_json
from rngen.profile.validator import JSON_SCHEMA_FILE, VALIDATOR_FILE


def generated() -> dict[Path, str]:
    return {VALIDATOR_FILE: validator_json(), JSON_SCHEMA_FILE: json.dumps(json_schema(), separators=(",", ":")) + "\n"}


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
