import pytest

from migrator.config.settings import Settings
from migrator.files.project import Project
from tests.cases import contents, lay
from tests.engine.sandbox import Sandbox


@pytest.fixture
def project_of(tmp_path):
    """A project with these files, and with settings as if each came from a flag."""

    def make(files, **settings):
        origins = frozendict({name: "--" + name.replace("_", "-") for name in settings})
        root = lay(tmp_path / "project", contents(files))
        return Project(str(root), Settings(**settings, origins=origins))

    return make


@pytest.fixture
def box(tmp_path):
    return Sandbox(tmp_path / "project")
