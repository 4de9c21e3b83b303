from tests.pipeline.conftest import kiwi_uses  # noqa: F401 (one Kiwi for all builds)
