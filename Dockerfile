FROM python:3.11-slim-bookworm

# Debian drops a version as soon as it has a security fix, so a pin would soon break the build.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        ca-certificates chromium-headless-shell fonts-liberation git tini \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /usr/src/tillproof
COPY pyproject.toml requirements-dev.txt README.md LICENSE ./
COPY src src
RUN pip install --no-cache-dir --constraint requirements-dev.txt ".[all]"

# A new volume takes its owner from the folder that it covers.
RUN useradd --uid 1000 --create-home tillproof \
    && install --directory --owner tillproof --group tillproof /var/lib/tillproof
USER 1000
WORKDIR /var/lib/tillproof
ENV TILLPROOF_HOME=/var/lib/tillproof PYTHONUNBUFFERED=1
VOLUME /var/lib/tillproof

EXPOSE 8780
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s \
    CMD ["python", "-I", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8780); c.request('GET', '/health'); raise SystemExit(c.getresponse().status != 200)"]

# tini reaps what shops and browsers leave behind.
ENTRYPOINT ["tini", "--", "tillproof"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8780"]
