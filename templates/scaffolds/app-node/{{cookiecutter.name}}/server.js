import { createServer } from "node:http";

// These match the workload's profile. Change them together.
const PORT = {{ cookiecutter.port }};
const READINESS_PATH = "{{ cookiecutter.readiness_path }}";
const LIVENESS_PATH = "{{ cookiecutter.liveness_path }}";

let stopping = false;

async function answer(request) {
  const [path] = request.url.split("?");
  // Neither probe asks a database: its outage would take every pod out at once.
  if (path === READINESS_PATH || path === LIVENESS_PATH) return [200, { status: "ok" }];
  if (path !== "/") return [404, { error: "not found" }];
  let received = 0;
  for await (const chunk of request) received += chunk.length;
  return [200, { service: "{{ cookiecutter.name }}", received }];
}

const server = createServer(async (request, response) => {
  const [status, body] = await answer(request).catch((error) => {
    console.error(error);
    return [500, { error: "internal error" }];
  });
  // A connection that is kept alive would hold up the stop.
  response.writeHead(status, { "Content-Type": "application/json", ...(stopping && { Connection: "close" }) });
  response.end(JSON.stringify(body));
});

// Longer than a proxy's usual 60 s, so that it never reuses a connection that is being closed.
server.keepAliveTimeout = 65_000;

// By now the preStop sleep has let traffic move away. Requests in flight have {{ cookiecutter.drain_seconds }} s to finish.
for (const signal of ["SIGTERM", "SIGINT"]) {
  process.once(signal, () => {
    stopping = true;
    server.close(() => process.exit(0));
  });
}

// Probes call the pod's address, so the default is every interface.
server.listen(PORT, process.env.BIND_ADDRESS, () => console.log(`listening on port ${PORT}`));
