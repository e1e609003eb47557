"""A long file gives the same in pieces as when it is read as a whole."""

from pathlib import Path

import pytest

from bench.fleet import profile, services
from rngen.diagnostics.finding import InputError
from rngen.diagnostics.positions import Source
from rngen.profile import pieces
from rngen.profile.loading import parse_file

TEXT = profile(services(12))
SECOND = "  service-00001:\n"
LAST = "  service-00011:\n"
IN_PIECES = {
    "as it is": TEXT,
    "with CRLF": TEXT.replace("\n", "\r\n"),
    "with a marker at the top": f"# A fleet.\n---\n{TEXT}",
    "with a Secret named in a comment at the top": f"# Secret/db is the platform team's.\n{TEXT}",
    "with comments": TEXT.replace("workloads:\n", "workloads: # all\n\n# first\n").replace(LAST, f"# ---\n\n{LAST}"),
    "with sections after the workloads": f"{TEXT}defaults:\n  labels: {{team: a}}\n  env:\n    MODE: 1.10\n",
    "with an empty key": TEXT.replace(LAST, f"{LAST}    service:\n"),
    "with a deleted workload": TEXT.replace(LAST, f"  gone: null\n{LAST}"),
    "with kept blank lines": TEXT.replace(LAST, f"    args:\n    - |+\n      run\n\n\n{LAST}"),
    "with a query and a command": TEXT.replace(LAST, f"    args: [a=1&b=2, a && b]\n{LAST}"),
}
AS_A_WHOLE = {
    "with an alias": TEXT.replace(SECOND, f"{SECOND}    args: &run [run]\n").replace(LAST, f"{LAST}    args: *run\n"),
    "with a name twice": TEXT.replace(LAST, SECOND),
    "with a section twice": f"{TEXT}namespace: other\n",
    "with `workloads` twice": TEXT.replace(LAST, f"workloads:\n{LAST}"),
    "with a second document": TEXT.replace(LAST, f"---\n{LAST}"),
    "with an empty first document": f"---\n---\n{TEXT}",
    "with a quoted text that goes on at the names' depth": TEXT.replace(LAST, f'    args: ["a\n  b: c"]\n{LAST}'),
    "with a list that goes on at the names' depth": TEXT.replace(LAST, f"    args: [a,\n  b]\n{LAST}"),
    "with a misspelt field": TEXT.replace(LAST, f"{LAST}    replcas: 2\n"),
    "with a stray null at the end": f"{TEXT}  null\n",
    "with a tab": TEXT.replace(LAST, f"{LAST}\targs: []\n"),
    "with a lone carriage return before a section": TEXT.replace(f"\n{SECOND}", f"\rarchetypes:\n{SECOND}"),
}


def outcome(text):
    try:
        file = parse_file(Path("pro.yaml"), Source("pro.yaml", text))
    except InputError as exc:
        return exc.findings
    place = file.document.locate(("workloads", "service-00007", "image"))
    in_order = repr((file.data["workloads"], file.document.data))
    return file.data, in_order, file.document.has_empty_keys, file.findings, file.refused, place


@pytest.mark.parametrize("case", IN_PIECES | AS_A_WHOLE)
def test_a_file_gives_the_same_either_way(monkeypatch, case):
    text = (IN_PIECES | AS_A_WHOLE)[case]
    assert pieces.read_in_pieces(Source("pro.yaml", text)) is None
    expected = outcome(text)
    monkeypatch.setattr(pieces, "_PIECE_LENGTH", 1)
    assert outcome(text) == expected
    assert (pieces.read_in_pieces(Source("pro.yaml", text)) is not None) == (case in IN_PIECES)


def test_a_fleet_is_long_enough_to_be_read_in_pieces():
    _, data = pieces.read_in_pieces(Source("pro.yaml", profile(services(300))))
    assert list(data["workloads"]) == [f"service-{number:05}" for number in range(300)]
