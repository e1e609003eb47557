"""Write the files that are made from the profile's models: `python scripts/generate.py`."""

import json
from pathlib import Path

from rngen.profile.models.compiler import json_schema, validator_json
from rngen.profile.models.reference import reference
from rngen.profile.validator import JSON_SCHEMA_FILE, VALIDATOR_FILE

REFERENCE_FILE = Path(__file__).parent.parent / "docs/profile-reference.md"


def generated() -> dict[Path, str]:
    schema = json_schema()
    return {
        VALIDATOR_FILE: validator_json(),
        JSON_SCHEMA_FILE: json.dumps(schema, separators=(",", ":")) + "\n",
        REFERENCE_FILE: reference(schema),
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
