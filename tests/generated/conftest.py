import pytest

from tests.generated.workbench import Workbench


@pytest.fixture(scope="session")
def workbench(tmp_path_factory):
    return Workbench(tmp_path_factory.mktemp("workbench"))
