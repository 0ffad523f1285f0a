import pytest

from tests.support import Project


@pytest.fixture
def file(tmp_path):
    """Writes an input file outside the repository."""

    def write(name, content):
        Project(tmp_path / "in").write(name, content)
        return tmp_path / "in" / name

    return write


@pytest.fixture(scope="session")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    Project(folder / "repo").stock().kpc("train", "--output", folder / "model", "--folds", "3")
    return folder / "model"
