# From the repository's root: docker build --file deploy/Dockerfile --tag diktat .
FROM python:3.14-trixie AS build
WORKDIR /source
COPY pyproject.toml hatch_build.py requirements.txt README.md LICENSE NOTICE ./
COPY proto/python proto/python
COPY engine engine
COPY server server
COPY cli cli
COPY clients/python clients/python
RUN python -m venv /opt/diktat \
    && DIKTAT_COMPILE=1 /opt/diktat/bin/pip install --no-cache-dir --constraint requirements.txt '.[postgres]'

FROM python:3.14-slim-trixie
COPY --from=build /opt/diktat /opt/diktat
RUN install --directory --owner 10001 --group 10001 /data
ENV PATH=/opt/diktat/bin:$PATH \
    DIKTAT_LISTEN=0.0.0.0:50051 \
    DIKTAT_WEB=0.0.0.0:8451 \
    DIKTAT_METRICS=0.0.0.0:9451 \
    DIKTAT_STORE=/data/diktat.db
USER 10001:10001
VOLUME /data
# Publish the last, the operator's port, to no player.
EXPOSE 50051 8451 9451
# A migration of the store may take 600 s.
HEALTHCHECK --interval=10s --start-period=660s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:9451/readyz')"]
ENTRYPOINT ["diktat"]
CMD ["serve"]
