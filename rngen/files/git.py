"""Runs git."""

import os
import subprocess
from pathlib import Path

from rngen.diagnostics.finding import CannotRunError


def attempt_git(directory: Path, *arguments: str, stdin: str = "", **variables: str) -> tuple[int, str, str]:
    """Return git's exit code, output and complaint. Raises OSError if it is not installed."""
    # A hook runs with these set for its own directory and index.
    inherited = {key: value for key, value in os.environ.items() if key not in ("GIT_DIR", "GIT_INDEX_FILE")}
    done = subprocess.run(
        ["git", *arguments], input=os.fsencode(stdin), cwd=directory, env=inherited | variables, capture_output=True
    )
    return done.returncode, os.fsdecode(done.stdout), os.fsdecode(done.stderr)


def git(directory: Path, *arguments: str, failure: str = "", **variables: str) -> str:
    """Run git and return its output. Raises CannotRunError, with the words of `failure` if given."""
    try:
        code, output, complaint = attempt_git(directory, *arguments, **variables)
    except FileNotFoundError:
        raise CannotRunError("--rev needs git, which is not on PATH") from None
    if code:
        raise CannotRunError("\n".join(filter(None, [failure or f"`git {arguments[0]}` failed", complaint.strip()])))
    return output.rstrip("\r\n")


def first_commits(work_tree: Path) -> list[str] | None:
    """Return the commits that a history starts from, its own first. Return None if this clone cannot tell."""
    try:
        if git(work_tree, "rev-parse", "--is-shallow-repository") == "true":
            return None
        roots = ("rev-list", "--max-parents=0", "--ignore-missing", "HEAD")
        return [*git(work_tree, *roots, "--first-parent", "--").split(), *git(work_tree, *roots, "--").split()]
    except CannotRunError:
        return None
