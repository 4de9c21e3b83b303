-- Run once, when the volume is new. Airflow and the graphs each get a database, and a role that is no superuser.
\getenv airflow_password AIRFLOW_DATABASE_PASSWORD
\getenv graph_password GRAPH_DATABASE_PASSWORD
CREATE ROLE airflow LOGIN PASSWORD :'airflow_password';
CREATE ROLE graph_build LOGIN PASSWORD :'graph_password';
CREATE DATABASE airflow OWNER airflow;
CREATE DATABASE graph_build OWNER graph_build;
REVOKE ALL ON DATABASE airflow, graph_build FROM PUBLIC;
