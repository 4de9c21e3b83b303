# Run ./make-env first. See docs/docker.md.
name: graph-build

x-service: &service
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local # rotates by default

x-health: &health
  interval: 30s
  timeout: 30s
  retries: 5
  start_period: 2m

x-airflow-environment: &airflow-environment
  AIRFLOW__API__BASE_URL: http://localhost:${AIRFLOW_PORT:-8080}
  AIRFLOW__API__SECRET_KEY: ${API_SECRET:?run docker/make-env}
  AIRFLOW__API_AUTH__JWT_SECRET: ${JWT_SECRET:?run docker/make-env}
  AIRFLOW__CELERY__BROKER_URL: redis://:${REDIS_PASSWORD:?run docker/make-env}@redis:6379/0
  AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "false"
  AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
  AIRFLOW__CORE__EXECUTOR: ${EXECUTOR:-LocalExecutor}
  AIRFLOW__CORE__FERNET_KEY: ${FERNET_KEY:?run docker/make-env}
  AIRFLOW__CORE__LOAD_EXAMPLES: "false"
  # Each shard loads a Kiwi of its own, so Airflow's 32 would need more memory than most hosts have.
  AIRFLOW__CORE__PARALLELISM: ${PARALLELISM:-4}
  AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE: /var/lib/airflow/passwords.json
  AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST: >-
    [{"name": "graph-build", "classpath": "graph_build.orchestration.bundle.InstalledDags", "kwargs": {}}]
  AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg://airflow:${AIRFLOW_DATABASE_PASSWORD:?run docker/make-env}@postgres:5432/airflow
  GRAPH_BUILD_CONFIG: /project/graph-build.toml
  GRAPH_BUILD_DATABASE_URL: postgresql://graph_build:${GRAPH_DATABASE_PASSWORD:?run docker/make-env}@postgres:5432/graph_build
  GRAPH_BUILD_NEO4J_URL: bolt://neo4j:${NEO4J_PASSWORD:?run docker/make-env}@neo4j:7687

x-airflow: &airflow
  <<: *service
  build:
    context: ..
    dockerfile: docker/Dockerfile
  user: "50000:50000"
  init: true
  environment: *airflow-environment
  env_file:
    - path: graph-build.env
      required: false
  volumes:
    - ${PROJECT:-..}:/project:ro
    - graph-build:/var/lib/graph-build
    - airflow-logs:/var/lib/airflow/logs
  depends_on:
    migrate:
      condition: service_completed_successfully

services:
  postgres:
    <<: *service
    image: postgres:17
    user: postgres
    shm_size: 512mb
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run docker/make-env}
      AIRFLOW_DATABASE_PASSWORD: ${AIRFLOW_DATABASE_PASSWORD:?run docker/make-env}
      GRAPH_DATABASE_PASSWORD: ${GRAPH_DATABASE_PASSWORD:?run docker/make-env}
    ports: ["127.0.0.1:${POSTGRES_PORT:-5432}:5432"]
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./roles.sql:/docker-entrypoint-initdb.d/roles.sql:ro
    healthcheck:
      <<: *health
      # Over TCP, because the server that runs roles.sql listens only on its socket.
      test: [CMD, pg_isready, --host=127.0.0.1]
      interval: 5s

  # Nothing waits for Neo4j: builds are published without it, and the mirror catches up.
  neo4j:
    <<: *service
    image: neo4j:5.26-community
    user: "7474:7474"
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?run docker/make-env}
      NEO4J_client_allow__telemetry: "false"
      NEO4J_dbms_usage__report_enabled: "false"
    ports: ["127.0.0.1:7474:7474", "127.0.0.1:7687:7687"]
    volumes: ["neo4j:/data"]
    healthcheck:
      <<: *health
      test: [CMD, wget, --quiet, --output-document=/dev/null, "http://127.0.0.1:7474"]

  migrate:
    <<: *airflow
    command: [start-airflow, db, migrate]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  api-server:
    <<: *airflow
    command: [start-airflow, api-server]
    environment:
      <<: *airflow-environment
      ADMIN_PASSWORD: ${ADMIN_PASSWORD:?run docker/make-env}
    ports: ["127.0.0.1:${AIRFLOW_PORT:-8080}:8080"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/api/v2/monitor/health')"]

  dag-processor:
    <<: *airflow
    command: [start-airflow, dag-processor]
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --job-type=DagProcessorJob, --local]

  # Task logs are on a volume that the API server reads, so nothing needs to serve them.
  scheduler:
    <<: *airflow
    command: [start-airflow, scheduler, --skip-serve-logs]
    depends_on:
      api-server:
        condition: service_healthy
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --job-type=SchedulerJob, --local]

  redis:
    <<: *service
    profiles: [celery]
    image: redis:7.2
    user: redis
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run docker/make-env}
    # The password goes by standard input, where the host's process list does not show it.
    command:
      - sh
      - -c
      - |
        exec redis-server - <<END
        requirepass $$REDISCLI_AUTH
        END
    healthcheck:
      <<: *health
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s

  worker:
    <<: *airflow
    profiles: [celery]
    command: [start-airflow, celery, worker, --skip-serve-logs, --concurrency=2]
    deploy:
      replicas: 2
    depends_on:
      api-server:
        condition: service_healthy
      redis:
        condition: service_healthy
    healthcheck:
      <<: *health
      test:
        - CMD-SHELL
        - celery --app airflow.providers.celery.executors.celery_executor.app inspect ping --destination "celery@$$(uname -n)"

volumes:
  airflow-logs:
  graph-build:
  neo4j:
  postgres:
