"""The DAG files that Airflow parses."""
