import gc

import pytest

from graph_build.config import Collection
from graph_build.pipeline.run import Run


def test_overlapping_and_failing_stages_leave_the_callers_collector_as_it_was(environment):
    before = gc.get_threshold()
    first, second = (Run(Collection(name=name), environment).stage("plan") for name in ("one", "two"))
    first.__enter__()
    with pytest.raises(KeyError), second:
        assert gc.get_threshold()[0] > before[0]
        first.__exit__(None, None, None)
        raise KeyError
    assert gc.get_threshold() == before
