FROM python:3.13-slim
ENV PYTHONDONTWRITEBYTECODE=1 PYTHONUNBUFFERED=1
WORKDIR /app
COPY worker.py ./
# The profile's user. The root file system is read-only: write under /tmp.
USER {{ cookiecutter.user }}:{{ cookiecutter.group }}
EXPOSE {{ cookiecutter.port }}
STOPSIGNAL SIGTERM
# Python itself, with no shell in front of it, so that it gets the signal.
CMD ["python3", "worker.py"]
