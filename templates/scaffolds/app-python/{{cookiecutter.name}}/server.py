"""A starter service. When you move to a production server, keep its probes and its way of stopping."""

import json
import os
import signal
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# These match the workload's profile. Change them together.
NAME = "{{ cookiecutter.name }}"
PORT = int("{{ cookiecutter.port }}")
READINESS_PATH = "{{ cookiecutter.readiness_path }}"
LIVENESS_PATH = "{{ cookiecutter.liveness_path }}"
DRAIN_SECONDS = int("{{ cookiecutter.drain_seconds }}")


class Handler(BaseHTTPRequestHandler):
    timeout = max(1, DRAIN_SECONDS / 2)  # a silent client cannot hold up the stop

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        # Neither probe asks a database: its outage would take every pod out at once.
        if path in (READINESS_PATH, LIVENESS_PATH):
            self.reply({"status": "ok"})
        elif path == "/":
            self.reply({"service": NAME})
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or int(length) > 2**20:
            self.send_error(HTTPStatus.BAD_REQUEST)
        else:
            self.reply({"service": NAME, "received": len(self.rfile.read(int(length)))})

    def reply(self, body: dict[str, object]) -> None:
        content = json.dumps(body).encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)


class Server(ThreadingHTTPServer):
    daemon_threads = False  # closing the server waits for the requests in flight
    request_queue_size = 128


def main() -> None:
    # Probes call the pod's address, so the default is every interface.
    with Server((os.environ.get("BIND_ADDRESS", ""), PORT), Handler) as server:
        # By now the preStop sleep has let traffic move away. `shutdown` blocks, so it needs a thread.
        for stop in (signal.SIGTERM, signal.SIGINT):
            signal.signal(stop, lambda *_: threading.Thread(target=server.shutdown).start())
        print(f"listening on port {PORT}")
        server.serve_forever()


if __name__ == "__main__":
    main()
