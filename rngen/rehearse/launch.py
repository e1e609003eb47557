"""Creates a rehearsal's container and volumes, and removes them however it ends."""

import io
import re
import secrets
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rngen.diagnostics.finding import CannotRunError
from rngen.rehearse.container import EngineContainer
from rngen.rehearse.engine import Engine, EngineError
from rngen.rehearse.env_file import EnvFile
from rngen.rehearse.image_files import ImageFiles
from rngen.rehearse.interrupts import uninterrupted
from rngen.rehearse.plan import Mount, RunPlan, fits_env_file

_LABEL = "--label=rngen=rehearse"
_EXEC_FAILURE = re.compile(r"(exec: .*?|executable file .*?|chdir to cwd .*?)(?:: unknown|: OCI runtime|$)", re.M)
"""How runc and crun say that the fault is the container's, and not the engine's."""
_PORT_TAKEN = re.compile(r"address already in use|port is already allocated", re.I)
_START_ATTEMPTS = 10


@contextmanager
def running(engine: Engine, plan: RunPlan, env_file: EnvFile) -> Iterator[tuple[EngineContainer, ImageFiles]]:
    """Start the planned container, and yield it with the files of its image."""
    resources = _Resources(engine)
    try:
        with uninterrupted():
            files = ImageFiles(engine, resources.create_volumes(plan))
            container = EngineContainer(engine, resources.name, env_file)
            try:
                resources.run_container(plan)
            except EngineError as exc:
                failure = _EXEC_FAILURE.search(exc.stderr)
                if not failure:
                    raise
                container.exec_failure = " ".join(container.shown(failure[1]))
        yield container, files
    except EngineError as exc:
        raise EngineError(engine.name, env_file.hide(exc.stderr)) from None
    finally:
        with uninterrupted():
            resources.remove()


class _Resources:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.name = f"rngen-rehearse-{secrets.token_hex(4)}"
        self._directory = engine.directory / self.name
        self._containers: list[str] = []
        self._volumes: dict[str, str] = {}
        """By their paths in the container."""

    def create_volumes(self, plan: RunPlan) -> str:
        """Create an empty volume that every user can write to for each mount that needs one.

        A tmpfs would count as the container's memory, and takes the mode of the directory that it hides. A volume's
        mode can be set only through a container. That one never runs, and its name is returned.
        """
        is_podman = self._engine.is_podman
        # Unless it is given an owner, podman resets a volume's mode at its first use.
        owner = ["--opt=o=uid=0,gid=0"] if is_podman else []
        for number, mount in enumerate(plan.mounts):
            if mount.files is None:
                self._volumes[mount.target] = f"{self.name}-{number}"
                self._engine.run("volume", "create", _LABEL, *owner, self._volumes[mount.target])
        name = f"{self.name}-files"
        options = [f"--volume={volume}:/{volume}:nocopy" for volume in self._volumes.values()]
        self._create("create", name, [*options, "--user=0", plan.image.id, "never-run"])
        for volume in self._volumes.values():
            if is_podman:  # it reaches a volume only as the destination, and docker ignores an entry named `.`
                self._engine.run("cp", "-", f"{name}:/{volume}", stdin=_open_directory("."))
            else:
                self._engine.run("cp", "-", f"{name}:/", stdin=_open_directory(volume))
        return name

    def run_container(self, plan: RunPlan) -> None:
        self._directory.mkdir()
        options = [self._volume_option(mount, number) for number, mount in enumerate(plan.mounts)]
        # No value goes on the command line, where every user of this machine could read it.
        lines = []
        inherited = {}
        for name, value in plan.variables.items():
            if fits_env_file(name, value):
                lines.append(f"{name}={value}\n")
            else:
                inherited[name] = value
                options.append(f"--env={name}")
        env_file = self._directory / "env"
        env_file.write_bytes("".join(lines).encode())
        arguments = [*options, f"--env-file={env_file}", *plan.run_arguments(is_podman=self._engine.is_podman)]
        try:
            self._start(arguments, inherited)
        finally:
            env_file.unlink()

    def remove(self) -> None:
        while self._containers:
            self._remove_last_container()
        if self._volumes:
            self._engine.attempt("volume", "rm", "--force", *self._volumes.values())

    def _start(self, arguments: list[str], variables: dict[str, str]) -> None:
        """Start the container, and start over if another program takes one of its ports.

        podman chooses free ports when it creates a container, and binds them only when it starts it.
        """
        for attempts_left in reversed(range(_START_ATTEMPTS)):
            try:
                self._create("run", self.name, ["--detach", *arguments], variables)
            except EngineError as exc:
                if not attempts_left or not _PORT_TAKEN.search(exc.stderr):
                    raise
                self._remove_last_container()
            else:
                return

    def _remove_last_container(self) -> None:
        at_once = ["--time=0"] if self._engine.is_podman else []
        self._engine.attempt("rm", "--force", "--volumes", *at_once, self._containers.pop())

    def _create(self, verb: str, name: str, arguments: list[str], variables: dict[str, str] | None = None) -> None:
        self._containers.append(name)
        self._engine.run(verb, f"--name={name}", _LABEL, "--pull=never", *arguments, variables=variables)

    def _volume_option(self, mount: Mount, number: int) -> str:
        if mount.files is None:
            access = "ro" if mount.is_read_only else "rw"
            return f"--volume={self._volumes[mount.target]}:{mount.target}:{access},nocopy"
        source = _write_files(self._directory / str(number), mount)
        return f"--volume={source}:{mount.target}:ro,z"  # `z` lets the container read it under SELinux


def _open_directory(name: str) -> bytes:
    """Return an archive of one directory that every user can write to."""
    directory = tarfile.TarInfo(name)
    directory.type = tarfile.DIRTYPE
    directory.mode = 0o777
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        tar.addfile(directory)
    return archive.getvalue()


def _write_files(root: Path, mount: Mount) -> Path:
    """Write a volume's files, and return the file or directory to mount."""
    files = mount.files or {}
    for name in (*files, mount.sub_path):
        if not (root / name).resolve().is_relative_to(root.resolve()):
            raise CannotRunError(f"`{name}` leads out of the volume at `{mount.target}`")
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    source = root / mount.sub_path
    if not source.exists():
        source.mkdir(parents=True)
    # The files are this user's and not the pod's, so all may read them. The directory above keeps others out.
    for path in (root, *root.rglob("*")):
        path.chmod(0o755 if path.is_dir() or mount.file_mode & 0o111 else 0o644)
    return source
