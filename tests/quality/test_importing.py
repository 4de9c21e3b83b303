import subprocess
import sys

PROGRAM = """
import gc, sys
from graph_build.quality.importing import import_great_expectations

import_great_expectations()
assert gc.isenabled()
assert not {"scipy.stats", "altair", "jsonschema", "mistune"} & set(sys.modules)

from great_expectations.expectations.core import expect_column_kl_divergence_to_be_less_than as divergence
import scipy.stats

assert divergence.stats.entropy is scipy.stats.entropy
assert divergence.alt.Chart is sys.modules["altair"].Chart
"""


def test_what_the_audit_does_not_need_is_left_out_yet_works_for_a_caller_who_does():
    result = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
