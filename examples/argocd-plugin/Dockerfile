# From the top of rngen's source tree:
#   docker build -f examples/argocd-plugin/Dockerfile -t registry.example.com/rngen-plugin:1 .
FROM python:3.13-slim
COPY pyproject.toml README.md /src/
COPY rngen /src/rngen
COPY templates /src/templates
RUN pip install --no-cache-dir /src && rm -r /src
COPY examples/argocd-plugin/plugin.yaml /home/argocd/cmp-server/config/plugin.yaml
USER 999
