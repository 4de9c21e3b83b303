FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN sh docker/install /opt/graph-build

FROM python:3.11-slim
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 50000 --user-group --create-home graph-build \
    && install -d -o graph-build -g graph-build /var/lib/graph-build /var/lib/airflow /var/lib/airflow/logs
COPY --from=build /opt/graph-build /opt/graph-build
ENV PATH=/opt/graph-build/bin:$PATH \
    AIRFLOW_HOME=/var/lib/airflow \
    GRAPH_BUILD_HOME=/var/lib/graph-build \
    GX_ANALYTICS_ENABLED=false \
    HF_HUB_DISABLE_TELEMETRY=1
USER 50000:50000
WORKDIR /var/lib/graph-build
CMD ["graph-build", "--help"]
