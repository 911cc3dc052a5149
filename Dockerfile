FROM python:3.14-slim AS build
RUN python -m venv /opt/soundings
COPY . /source
# To transcribe recordings: --build-arg EXTRAS=[speech]
ARG EXTRAS=""
RUN /opt/soundings/bin/pip install --no-cache-dir --constraint /source/constraints.txt "/source$EXTRAS"

FROM python:3.14-slim
# Only for `restore`, which reads the PostgreSQL backups of release 0.1.0 with `pg_restore`.
RUN apt-get update \
    && apt-get install -y --no-install-recommends postgresql-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 soundings \
    && install -d -o soundings -m 700 /data
COPY --from=build /opt/soundings /opt/soundings
ENV PATH=/opt/soundings/bin:$PATH SOUNDINGS_HOME=/data HF_HOME=/data/models
USER soundings
WORKDIR /data
VOLUME /data
EXPOSE 3000
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:3000/health')"]
ENTRYPOINT ["soundings"]
CMD ["serve", "--host", "0.0.0.0"]
