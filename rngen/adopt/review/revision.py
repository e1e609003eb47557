"""A PATH as it was at a git revision. The repository, its index and its work tree stay as they are."""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from rngen.adopt.review.sides import Tree
from rngen.diagnostics.finding import CannotRunError, Finding, InputError, Location
from rngen.load import Options


def tree_at(revision: str, path: Path, options: Options) -> Tree | None:
    """None if the path did not exist then."""
    path = path.resolve()
    nearest = next(directory for directory in (path, *path.parents) if directory.is_dir())
    top = Path(_git(nearest, "rev-parse", "--show-toplevel", failure=f"{path} is not in a git work tree")).resolve()
    unknown = f"git knows no revision `{revision}` here; in a shallow clone, fetch it first"
    tree = _git(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{tree}}", failure=unknown)
    with TemporaryDirectory(prefix="rngen-") as scratch:
        # The whole tree, since a profile may read any file in it. `git archive` would obey `export-ignore`.
        copy, index = Path(scratch).resolve() / "tree", str(Path(scratch) / "index")
        copy.mkdir()
        _git(top, "read-tree", tree, GIT_INDEX_FILE=index)
        _git(top, "checkout-index", "--all", f"--prefix={copy}/", GIT_INDEX_FILE=index, GIT_LFS_SKIP_SMUDGE="1")
        then = copy / path.relative_to(top)
        if not then.exists():
            return None
        if not then.resolve().is_relative_to(copy):
            raise CannotRunError(f"at {revision}, {path} is a link that leads out of the repository")
        root = options.root.resolve() if options.root else top
        try:
            return Tree(str(then), options._replace(root=copy / root.relative_to(top) if top in root.parents else copy))
        except InputError as problem:
            raise InputError(*(_renamed(found, copy, revision) for found in problem.findings)) from None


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


def _renamed(finding: Finding, copy: Path, revision: str) -> Finding:
    def in_git(location: Location) -> Location:
        return location._replace(file=location.file.replace(f"{copy}{os.sep}", f"{revision}:"))

    return finding._replace(location=in_git(finding.location), related=finding.related and in_git(finding.related))
