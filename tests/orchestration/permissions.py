"""Airflow's own login has no rights per DAG. This adds one: the guest may read every DAG but that of 상담."""

from airflow.api_fastapi.auth.managers.simple.simple_auth_manager import SimpleAuthManager

from graph_build.orchestration.names import dag_id


class GuardedSimpleAuthManager(SimpleAuthManager):
    def is_authorized_dag(self, *, user, details=None, **request):
        hidden = user.username == "guest" and details and details.id == dag_id("상담")
        return not hidden and super().is_authorized_dag(user=user, details=details, **request)
