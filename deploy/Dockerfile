# From the root of the checkout: docker build -f deploy/Dockerfile -t spawnworker .
FROM python:3.13-slim AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY admin admin
COPY examples examples
COPY spawnworker spawnworker
RUN python -m venv /opt/spawnworker \
    && /opt/spawnworker/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.13-slim
RUN groupadd --gid 10001 spawnworker && useradd --uid 10001 --gid 10001 spawnworker
COPY --from=build /opt/spawnworker /opt/spawnworker
ENV PATH=/opt/spawnworker/bin:$PATH
USER 10001:10001
EXPOSE 8000
ENTRYPOINT ["spawnworker"]
CMD ["web", "--host", "0.0.0.0"]
