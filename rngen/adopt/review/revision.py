"""A PATH as it was at a git revision. The repository, its index and its work tree stay as they are."""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rngen.adopt.review.sides import Tree
from rngen.diagnostics.finding import CannotRunError
from rngen.load import Options

_MOST_COMMITS_BACK = 10


class Past(NamedTuple):
    tree: Tree | None
    """None if the path did not exist then."""
    caveat: str = ""


def past_at(revision: str, path: Path, options: Options) -> Past:
    """What could not be read was never applied, so the last revision that can be read stands in for it."""
    path = path.resolve()
    nearest = next(directory for directory in (path, *path.parents) if directory.is_dir())
    top = Path(_git(nearest, "rev-parse", "--show-toplevel", failure=f"{path} is not in a git work tree")).resolve()
    tree, fault = _read(revision, top, path, options)
    if not fault:
        return Past(tree)
    history = ("--first-parent", "--skip=1", f"--max-count={_MOST_COMMITS_BACK}", "--abbrev-commit")
    for commit in _git(top, "rev-list", *history, "--end-of-options", revision, "--").split():
        earlier, earlier_fault = _read(commit, top, path, options)
        if not earlier_fault:
            return Past(earlier, f"{fault}, so this compares with `{commit}`, the last revision that can")
    return Past(tree, f"{fault}, so what it defined shows as added, and harm to that goes unseen")


def _read(revision: str, top: Path, path: Path, options: Options) -> tuple[Tree | None, str]:
    """The tree, and the place of its first fault in words."""
    unknown = f"git knows no revision `{revision}` here; in a shallow clone, fetch it first"
    name = _git(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{tree}}", failure=unknown)
    with TemporaryDirectory(prefix="rngen-") as scratch:
        # The whole tree, since a profile may read any file in it. `git archive` would obey `export-ignore`.
        copy, index = Path(scratch).resolve() / "tree", str(Path(scratch) / "index")
        copy.mkdir()
        _git(top, "read-tree", name, GIT_INDEX_FILE=index)
        _git(top, "checkout-index", "--all", f"--prefix={copy}/", GIT_INDEX_FILE=index, GIT_LFS_SKIP_SMUDGE="1")
        then = copy / path.relative_to(top)
        if not then.exists():
            return None, ""
        if not then.resolve().is_relative_to(copy):
            raise CannotRunError(f"at {revision}, {path} is a link that leads out of the repository")
        root = options.root.resolve() if options.root else top
        tree = Tree(str(then), options._replace(root=copy / root.relative_to(top) if top in root.parents else copy))
    if not tree.faults:
        return tree, ""
    place = tree.faults[0].location
    return tree, f"`{os.path.relpath(place.file, copy)}:{place.line}` cannot be read at `{revision}`"


def _git(directory: Path, *arguments: str, failure: str = "", **variables: str) -> str:
    # A hook runs with these set for its own directory and index.
    inherited = {key: value for key, value in os.environ.items() if key not in ("GIT_DIR", "GIT_INDEX_FILE")}
    try:
        done = subprocess.run(["git", *arguments], cwd=directory, env=inherited | variables, capture_output=True)
    except FileNotFoundError:
        raise CannotRunError("--rev needs git, which is not on PATH") from None
    if done.returncode:
        complaint = os.fsdecode(done.stderr).strip()
        raise CannotRunError("\n".join(filter(None, [failure or f"`git {arguments[0]}` failed", complaint])))
    return os.fsdecode(done.stdout).rstrip("\r\n")
