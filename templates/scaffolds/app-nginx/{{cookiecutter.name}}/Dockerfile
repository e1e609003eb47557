FROM nginxinc/nginx-unprivileged:stable-alpine
COPY nginx.conf /etc/nginx/nginx.conf
COPY site /srv/site
# The profile's user. The root file system is read-only, so nginx.conf keeps its files in /tmp.
USER {{ cookiecutter.user }}:{{ cookiecutter.group }}
EXPOSE {{ cookiecutter.port }}
# On SIGQUIT nginx finishes the requests in flight. On SIGTERM it drops them.
STOPSIGNAL SIGQUIT
CMD ["nginx", "-e", "stderr", "-g", "daemon off;"]
