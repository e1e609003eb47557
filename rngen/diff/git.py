"""Copies of a git revision. The repository, its index and its work tree stay as they are."""

from pathlib import Path
from tempfile import TemporaryDirectory

from rngen.diagnostics.finding import CannotRunError
from rngen.files.git import git

_SUBMODULE_MODE = "160000 "


def export_tree(work_tree: Path, tree: str, target: Path) -> list[Path]:
    """Copy a tree and its submodules into a directory. Return the copy's submodules that this clone does not have."""
    return _export(Path(git(work_tree, "rev-parse", "--absolute-git-dir")), work_tree, tree, target)


def _export(git_directory: Path, work_tree: Path, tree: str, target: Path) -> list[Path]:
    target.mkdir(exist_ok=True)
    with TemporaryDirectory(prefix="rngen-") as scratch:
        variables = {
            "GIT_DIR": str(git_directory),
            "GIT_WORK_TREE": str(target),
            "GIT_INDEX_FILE": str(Path(scratch, "index")),
            "GIT_LFS_SKIP_SMUDGE": "1",
        }
        # `git archive` would obey `export-ignore`.
        git(target, "read-tree", "--no-recurse-submodules", tree, **variables)
        git(target, "checkout-index", "--all", **variables)
        entries = git(target, "ls-files", "--stage", "-z", **variables).split("\0")
    missing = []
    for entry in entries:
        if entry.startswith(_SUBMODULE_MODE):
            fields, _, name = entry.partition("\t")
            checkout = work_tree / name
            # Git keeps a submodule's history after the submodule is moved or removed.
            history = checkout / ".git" if (checkout / ".git").exists() else git_directory / "modules" / name
            try:
                resolved = git(target, "rev-parse", "--resolve-git-dir", str(history))
                missing += _export(Path(resolved), checkout, fields.split()[1], target / name)
            except CannotRunError:
                missing.append(target / name)
    return missing
