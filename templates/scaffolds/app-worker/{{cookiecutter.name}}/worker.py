"""A starter queue consumer. Files in a directory stand in for messages: put your broker's client in their place."""

import os
import signal
import tempfile
import threading
import time
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

# These match the workload's profile. Change them together.
PORT = int("{{ cookiecutter.port }}")
READINESS_PATH = "{{ cookiecutter.readiness_path }}"
LIVENESS_PATH = "{{ cookiecutter.liveness_path }}"
DRAIN_SECONDS = int("{{ cookiecutter.drain_seconds }}")

QUEUE = Path(tempfile.gettempdir(), "queue")


def receive() -> Path | None:
    return min(QUEUE.iterdir(), default=None)


def handle(message: Path) -> None:
    """Must take less than DRAIN_SECONDS, or a scale-down kills it halfway."""
    print(f"handling {message.name}")
    time.sleep(1)


def acknowledge(message: Path) -> None:
    message.unlink()


class Consumer:
    def __init__(self) -> None:
        self.stopping = False
        self.last_turn = time.monotonic()

    def run(self) -> None:
        while not self.stopping:
            self.last_turn = time.monotonic()
            if message := receive():
                handle(message)
                acknowledge(message)  # last, so that a killed pod's message is delivered again
            else:
                time.sleep(0.2)

    def stop(self, *_: object) -> None:
        """Finish the message in hand, and take no other."""
        self.stopping = True

    def is_stuck(self) -> bool:
        return time.monotonic() - self.last_turn > 2 * max(DRAIN_SECONDS, 30)


consumer = Consumer()


class Probes(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        # Neither probe asks the broker: its outage would restart every pod at once.
        if self.path not in (READINESS_PATH, LIVENESS_PATH):
            self.send_error(HTTPStatus.NOT_FOUND)
        elif consumer.is_stuck():
            self.send_error(HTTPStatus.SERVICE_UNAVAILABLE)
        else:
            self.send_response_only(HTTPStatus.OK)
            self.end_headers()


def main() -> None:
    QUEUE.mkdir(exist_ok=True)
    for stop in (signal.SIGTERM, signal.SIGINT):
        signal.signal(stop, consumer.stop)
    # Probes call the pod's address, so the default is every interface.
    probes = ThreadingHTTPServer((os.environ.get("BIND_ADDRESS", ""), PORT), Probes)
    threading.Thread(target=probes.serve_forever, daemon=True).start()
    consumer.run()


if __name__ == "__main__":
    main()
