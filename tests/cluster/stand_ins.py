"""What a control plane without nodes lacks: a kubelet's reports, and a metrics server."""

import json
import ssl
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.control_plane import HOST

NODE = "node"
GROUP = "metrics.k8s.io/v1beta1"


def ago(seconds):
    return (datetime.now(UTC) - timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%SZ")


def pods_in(plane, namespace):
    return plane.api("GET", f"/api/v1/namespaces/{namespace}/pods")["items"]


def report(plane, pod, *, ready=True, age=3600, **more):
    """Mark a pod as running on NODE. Its address is from the range that is reserved for documentation."""
    conditions = [{"type": "Ready", "status": str(ready), "lastTransitionTime": ago(age)}]
    address = {"podIP": "192.0.2.1", "podIPs": [{"ip": "192.0.2.1"}]}
    status = {"phase": "Running", "startTime": ago(age), "conditions": conditions, **address, **more}
    path = "/api/v1/namespaces/{namespace}/pods/{name}".format(**pod["metadata"])
    plane.api("POST", f"{path}/binding", {"metadata": {"name": pod["metadata"]["name"]}, "target": {"name": NODE}})
    plane.api("PATCH", f"{path}/status", {"status": status})


def register_metrics_api(plane, port):
    """The API stays unavailable until `connect_metrics_api` creates its Service."""
    spec = {"group": "metrics.k8s.io", "version": "v1beta1", "groupPriorityMinimum": 100, "versionPriority": 100}
    spec |= {"service": {"namespace": "default", "name": "metrics", "port": port}, "insecureSkipTLSVerify": True}
    body = {"metadata": {"name": "v1beta1.metrics.k8s.io"}, "spec": spec}
    plane.api("POST", "/apis/apiregistration.k8s.io/v1/apiservices", body)


def connect_metrics_api(plane):
    service = {"metadata": {"name": "metrics"}, "spec": {"type": "ExternalName", "externalName": HOST}}
    plane.api("POST", "/api/v1/namespaces/default/services", service)
    plane.wait("the metrics API", lambda: plane.api("GET", f"/apis/{GROUP}"))


@contextmanager
def metrics_server(plane, usage):
    """Gives its port. `usage` is, by namespace, the CPU of each pod that has a sample."""

    def samples(namespace):
        for pod, cpu in usage.get(namespace, {}).items():
            containers = [{"name": "main", "usage": {"cpu": cpu}}]
            yield {"metadata": {"name": pod}, "timestamp": ago(0), "window": "15s", "containers": containers}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            code, body = 200, {"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": GROUP}
            match self.path.partition("?")[0].split("/")[1:]:
                case ["apis", _, _, "namespaces", namespace, "pods"]:
                    body = {"kind": "PodMetricsList", "apiVersion": GROUP, "items": list(samples(namespace))}
                case path if len(path) != 3:
                    code = 404
            self.send_response(code)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(data := json.dumps(body).encode())))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(plane.certificate, plane.key)
    with ThreadingHTTPServer((HOST, 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()
