"""The example service that `init` writes, because a profile needs a workload."""

from pathlib import Path

from rngen.data import dig
from rngen.diagnostics.finding import CannotRunError
from rngen.files.bundled import TEMPLATES
from rngen.files.git import git
from rngen.profile.profile import Profile
from rngen.scaffold.environments import PROFILES, SERVICES, Environments

_NAME = "example"
_FILE_NAME = f"{_NAME}.yaml"
EXAMPLE_FILES = (SERVICES / _FILE_NAME, Path(PROFILES, "scenarios", _FILE_NAME))
_ORIGINALS = TEMPLATES / "scaffolds/repository/{{cookiecutter.name}}"


def remove_unused_example(environments: Environments, new_service: str) -> list[Path]:
    """Delete the example if it is untouched and the first real service takes its place. Return the deleted files."""
    repository = environments.repository
    if not all(_is_original(repository, path) for path in EXAMPLE_FILES):
        return []
    if not all(_can_replace_example(profile, new_service) for profile in environments.profiles):
        return []
    if _is_in_git(repository):  # A pipeline may have deployed it, so its removal needs a review.
        return []
    files = [repository / path for path in EXAMPLE_FILES]
    for path in files:
        path.unlink()
    return files


def _is_original(repository: Path, path: Path) -> bool:
    return (repository / path).is_file() and (repository / path).read_bytes() == (_ORIGINALS / path).read_bytes()


def _can_replace_example(profile: Profile, new_service: str) -> bool:
    """Return whether the profile has only the two services, and no other file of it refers to the example."""
    if set(profile.workload_names) != {_NAME, new_service}:
        return False
    other_files = (file for file in profile.files if file.path.name != _FILE_NAME)
    return not any(
        dig(file.data, "workloads", _NAME) is not None or _FILE_NAME in file.document.source.text
        for file in other_files
    )


def _is_in_git(repository: Path) -> bool:
    try:
        return bool(git(repository, "ls-files", "--", *map(str, EXAMPLE_FILES)))
    except CannotRunError:
        return False
