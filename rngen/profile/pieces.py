"""Reads a long profile file in pieces, side by side. Each has some of the workloads, and is a profile by itself."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rngen.data import Json
from rngen.diagnostics.finding import InputError
from rngen.diagnostics.positions import Document, Source
from rngen.parallel import parallel_map
from rngen.profile.schema.validator import validate_layer
from rngen.yamlio.reader import read_authored

_PIECE_LENGTH = 2**14
_PIECES_PER_PROCESS = 3  # fewer do not repay a process
_FIRST_WORKLOAD = re.compile(r"^workloads:.*\n(?:[ \t\r]*+(?:#.*)?\n)*+( +)\w", re.MULTILINE)
_NEXT_SECTION = re.compile(r"\n[^\s#]")
_COMMENTS_AT_THE_TOP = re.compile(r"(?:\s*+#.*)*+\s*+")
_DOCUMENT_MARKERS = ("\n---", "\n...", "\r---", "\r...")
_ANCHOR = re.compile(r"&(?<=[\s\[{,:?]&)[\w-]")


class _Piece(NamedTuple):
    written: Json
    validated: Json
    has_empty_keys: bool
    first_line: int


def read_in_pieces(source: Source) -> tuple[Document, Json] | None:
    """Return a long file's document and its validated data, or None if the file has to be read as a whole.

    A file with a fault has to be, since a finding takes its place from the whole.
    """
    texts = _cut(source.text)
    if len(texts) < 2 * _PIECES_PER_PROCESS:
        return None
    pieces = []
    for piece in parallel_map(_read, texts, _PIECES_PER_PROCESS):
        if piece is None:
            return None
        pieces.append(piece)
    if not _fit_together([piece.written for piece in pieces]):
        return None
    document = Document(source, _joined([piece.written for piece in pieces]), pieces[0].first_line)
    document.has_empty_keys = any(piece.has_empty_keys for piece in pieces)
    return document, _joined([piece.validated for piece in pieces])


def _cut(text: str) -> list[str]:
    """Cut before lines that look like the name of a workload. Inside a value, that leaves a piece unreadable."""
    if len(text) <= _PIECE_LENGTH:
        return [text]
    first = _FIRST_WORKLOAD.search(text)
    if not first or _has_lasting_syntax(text):
        return [text]
    name_line = re.compile(rf"^{first[1]}\w", re.MULTILINE)
    next_section = _NEXT_SECTION.search(text, first.end())
    end = next_section.start() if next_section else len(text)
    cuts = [first.end()]
    while cut := name_line.search(text, cuts[-1] + _PIECE_LENGTH, end):
        cuts.append(cut.start())
    starts, ends = [0, *cuts[1:]], [*cuts[1:], len(text)]
    return [("workloads:\n" if start else "") + text[start:end] for start, end in zip(starts, ends, strict=True)]


def _has_lasting_syntax(text: str) -> bool:
    """Return whether a text may have an anchor or a second document, which would bear on the pieces after it."""
    content = _COMMENTS_AT_THE_TOP.sub("", text, count=1)
    return bool(_ANCHOR.search(content)) or any(marker in content for marker in _DOCUMENT_MARKERS)


def _read(text: str) -> _Piece | None:
    try:
        document, *others = read_authored(Source("", text))
    except InputError:
        return None
    validated = validate_layer(document)
    if others or validated.findings or not document.data.get("workloads"):
        return None
    return _Piece(document.data, validated.data, document.has_empty_keys, document.first_line)


def _fit_together(pieces: Sequence[Json]) -> bool:
    """Return whether every cut was among the workloads, and no name or section stands twice."""
    if any(list(piece)[-1] != "workloads" for piece in pieces[:-1]):
        return False
    names = [name for piece in pieces for name in piece["workloads"]]
    sections = [key for piece in pieces for key in piece if key != "workloads"]
    return len(set(names)) == len(names) and len(set(sections)) == len(sections)


def _joined(pieces: Sequence[Json]) -> Json:
    workloads = {name: workload for piece in pieces for name, workload in piece["workloads"].items()}
    return pieces[0] | pieces[-1] | {"workloads": workloads}
