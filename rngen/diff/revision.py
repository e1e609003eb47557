"""A PATH as it was at a git revision."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rngen.diagnostics.finding import CannotRunError, Severity
from rngen.diff.effect import Effect, Harm
from rngen.diff.git import export_tree
from rngen.diff.moves import Moves, find_moves
from rngen.diff.sides import Tree
from rngen.files.git import git
from rngen.inputs import Inputs
from rngen.load import Options

_MOST_COMMITS_BACK = 10


class OldSide(NamedTuple):
    """The old side of a comparison, and what the reader should know about it."""

    tree: Tree | None
    """None if the path did not exist then."""
    caveat: Effect | None = None


class Checkout(NamedTuple):
    """The result of reading a path at one commit."""

    tree: Tree | None
    fault: str = ""
    """What could not be read, in words."""
    lacks_submodule: bool = False
    caveat: Effect | None = None
    """What to say of a path that was elsewhere, or nowhere."""


def read_old_side(revision: str, path: Path, options: Options) -> OldSide:
    """Read a path at a revision. A broken profile was never applied, so its last readable version stands in for it."""
    path = path.resolve()
    nearest = next(directory for directory in (path, *path.parents) if directory.is_dir())
    top = Path(git(nearest, "rev-parse", "--show-toplevel", failure=f"{path} is not in a git work tree")).resolve()
    tree, fault, lacks_submodule, caveat = _read(revision, top, path, options)
    if not fault:
        return OldSide(tree, caveat)
    if lacks_submodule:
        advice = "run `git submodule update --init --recursive`; in a shallow clone, fetch the submodule's history too"
        return OldSide(tree, _unreadable(fault, advice))
    history = ("--first-parent", "--skip=1", f"--max-count={_MOST_COMMITS_BACK}", "--abbrev-commit")
    for commit in git(top, "rev-list", *history, "--end-of-options", revision, "--").split():
        earlier = _read(commit, top, path, options)
        if earlier.fault:
            continue
        # A revision from before an environment existed says nothing of what runs there.
        if tree and earlier.tree and tree.profile_names <= earlier.tree.profile_names:
            message = f"{fault}, so this compares with `{commit}`, the last revision that can"
            return OldSide(earlier.tree, Effect(None, Severity.WARNING, message))
        break
    return OldSide(tree, _unreadable(fault, "compare with the cluster instead, or with a revision that was applied"))


def _unreadable(fault: str, advice: str) -> Effect:
    message = f"{fault}, so what it defined shows as added, and harm to that goes unseen"
    return Effect(None, Severity.ERROR, message, advice, Harm.UNREADABLE)


def _about_move(revision: str, path: Path, moves: Moves, copy: Path) -> Effect:
    """Return what to say of a path that the revision lacks. A deleted profile may be its old version."""
    absent = f"`{path.as_posix()}` did not exist at `{revision}`"
    if moves.old_path:
        return Effect(None, Severity.NOTE, f"{absent}, so this compares with `{moves.old_path.as_posix()}`")
    deleted = (copy / file for file in moves.deleted if file.suffix in (".yaml", ".yml"))
    profiles = Inputs([str(file) for file in deleted if file.is_file() and not file.is_symlink()]).profiles
    if profiles:
        gone = profiles[0][0].relative_to(copy).as_posix()
        return _unreadable(f"{absent} and may have been `{gone}`", "give a directory that holds both paths")
    return Effect(None, Severity.NOTE, f"{absent}, so all of it shows as added")


def _read(revision: str, top: Path, path: Path, options: Options) -> Checkout:
    unknown = f"git knows no revision `{revision}` here; in a shallow clone, fetch it first"
    name = git(top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{tree}}", failure=unknown)
    with TemporaryDirectory(prefix="rngen-") as scratch:
        # The whole tree, since a profile may read any file in it.
        copy = Path(scratch).resolve() / "tree"
        missing = export_tree(top, name, copy)
        old_path = copy / path.relative_to(top)
        tree = caveat = None
        if path.exists() and not old_path.exists():
            moves = find_moves(top, name, path)
            caveat = _about_move(revision, path.relative_to(top), moves, copy)
            if moves.old_path:
                old_path = copy / moves.old_path
        if old_path.exists():
            if not old_path.resolve().is_relative_to(copy):
                raise CannotRunError(f"at {revision}, {path} is a link that leads out of the repository")
            root = options.root.resolve() if options.root else top
            old_root = copy / root.relative_to(top) if top in root.parents else copy
            tree = Tree(str(old_path), options._replace(root=old_root))
    faults = tree.faults if tree else []
    for submodule in missing:
        relative = submodule.relative_to(copy)
        is_in_use = (top / relative / ".git").exists()  # a glob may reach into it without any fault
        if faults or is_in_use or submodule.is_relative_to(old_path) or old_path.is_relative_to(submodule):
            fault = f"the submodule `{relative.as_posix()}` cannot be read at `{revision}`"
            return Checkout(tree, fault, lacks_submodule=True)
    if not faults:
        return Checkout(tree, caveat=caveat)
    place = faults[0].location
    return Checkout(tree, f"`{os.path.relpath(place.file, copy)}:{place.line}` cannot be read at `{revision}`")
