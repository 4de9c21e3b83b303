"""The Airflow DAG that keeps the store tidy, and notices collections that have gone quiet."""

from graph_build.orchestration.factory import maintenance_dag

maintenance_dag()
