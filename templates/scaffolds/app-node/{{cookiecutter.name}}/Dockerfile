FROM node:24-slim
ENV NODE_ENV=production
WORKDIR /app
COPY package.json server.js ./
# The profile's user. The root file system is read-only: write under /tmp.
USER {{ cookiecutter.user }}:{{ cookiecutter.group }}
EXPOSE {{ cookiecutter.port }}
STOPSIGNAL SIGTERM
# Node itself, with no npm or shell in front of it, so that it gets the signal.
CMD ["node", "server.js"]
