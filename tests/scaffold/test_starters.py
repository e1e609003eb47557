"""Each starter runs with its Dockerfile's command, user and stop signal, and meets its rendered probes."""

import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.control_plane import reserve_port
from tests.scaffolding import ARCHETYPES, objects, succeed
from tests.support import program

LOOPBACK = "127.0.0.1"
IS_ROOT = os.geteuid() == 0


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def listens(port):
    with socket.socket() as client:
        return client.connect_ex((LOOPBACK, port)) == 0


def status_of(port, path):
    connection = HTTPConnection(LOOPBACK, port, timeout=30)
    connection.request("GET", path)
    with connection.getresponse() as response:
        connection.close()
        return response.status


@pytest.fixture
def start(rngen, shop):
    """As root it runs as the image's user, who can write only to its own /tmp."""
    processes = []

    def start(archetype):
        port = reserve_port()
        app, scratch = top / "app", top / "tmp"
        paths = ["--readiness-path", "/status/up", "--liveness-path", "/status/alive"]
        succeed(rngen("new", archetype, "orders", "--no-input", "--app", app, "--port", port, *paths))
        pod = objects(rngen("render", "profiles/pro.yaml").stdout, "orders")["Deployment"]["spec"]["template"]["spec"]
        image = dict(line.split(" ", 1) for line in (app / "Dockerfile").read_text().splitlines() if line[0] != "#")
        user, group = map(int, image["USER"].split(":"))
        assert (user, group) == (pod["securityContext"]["runAsUser"], pod["securityContext"]["runAsGroup"])
        assert int(image["EXPOSE"]) == pod["containers"][0]["ports"][0]["containerPort"]

        scratch.mkdir()
        scratch.chmod(0o777)
        name, *arguments = json.loads(image["CMD"])
        if name == "nginx":  # what the image's mounts and network would do
            text = (app / "nginx.conf").read_text().replace("/tmp/", f"{scratch}/").replace("/srv/", f"{app}/")
            (app / "nginx.conf").write_text(text.replace("listen ", f"listen {LOOPBACK}:"))
            arguments += ["-c", app / "nginx.conf"]
        process = subprocess.Popen(
            # The system's own comes first, as another user may be unable to reach one in a home directory.
            [shutil.which(name, path=os.defpath) or program(name), *arguments],
            cwd=app,
            env={"BIND_ADDRESS": LOOPBACK, "TMPDIR": str(scratch), "PYTHONUNBUFFERED": "1"},
            stdout=subprocess.PIPE if archetype == "io-worker" else subprocess.DEVNULL,
            start_new_session=True,
            **({"user": user, "group": group, "extra_groups": []} if IS_ROOT else {}),
        )
        processes.append(process)
        wait_until(lambda: listens(port) or process.poll() is not None)
        for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
            assert 200 <= status_of(port, pod["containers"][0][probe]["httpGet"]["path"]) < 300
        assert status_of(port, "/missing") == 404
        stop_signal = signal.Signals[image["STOPSIGNAL"]]
        return SimpleNamespace(
            port=port, app=app, scratch=scratch, process=process, stop=lambda: process.send_signal(stop_signal)
        )

    with tempfile.TemporaryDirectory() as directory:
        (top := Path(directory)).chmod(0o755)
        yield start
        for process in processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate()


@pytest.mark.parametrize("archetype", [name for name in ARCHETYPES if name not in ("static-nginx", "io-worker")])
def test_an_upload_in_flight_completes(start, archetype):
    server = start(archetype)
    with socket.create_connection((LOOPBACK, server.port), timeout=30) as client:
        client.sendall(b"POST / HTTP/1.1\r\nHost: orders\r\nContent-Length: 10\r\n\r\n12345")
        assert status_of(server.port, "/") == 200  # connections are accepted in order, so the upload has been
        server.stop()
        wait_until(lambda: not listens(server.port))
        client.sendall(b"67890")
        with HTTPResponse(client) as response:
            response.begin()
            assert json.load(response) == {"service": "orders", "received": 10}
        assert server.process.wait(10) == 0  # with the client's end still open


def test_a_download_in_flight_completes(start):
    server, size = start("static-nginx"), 64 * 2**20  # more than the socket buffers hold
    assert status_of(server.port, "/") == 200
    with (server.app / "site/large").open("wb") as file:
        file.truncate(size)
    connection = HTTPConnection(LOOPBACK, server.port, timeout=30)
    connection.request("GET", "/large")
    with connection.getresponse() as response:
        server.stop()
        wait_until(lambda: not listens(server.port))
        assert len(response.read()) == size
    connection.close()
    assert server.process.wait(10) == 0


def test_a_worker_finishes_its_message_and_takes_no_other(start):
    worker = start("io-worker")
    for name in ("first", "second"):
        (worker.scratch / "queue" / name).touch()
    assert worker.process.stdout.readline() == b"handling first\n"
    worker.stop()
    assert worker.process.wait(10) == 0
    assert [message.name for message in (worker.scratch / "queue").iterdir()] == ["second"]
