import pytest

from tests.engine.sandbox import Sandbox


@pytest.fixture
def box(tmp_path):
    return Sandbox(tmp_path / "project")
