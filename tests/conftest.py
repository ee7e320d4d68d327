import pytest
from hypothesis import settings

from benchmarks.common import DATA

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("realdata") and not DATA.is_dir():
        pytest.skip("MUSTER_DATA names no folder")
