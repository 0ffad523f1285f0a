import pytest

from tests.hosts.stand_in import GitHub, GitLab


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.setenv(name, "127.0.0.1")


@pytest.fixture
def github():
    with GitHub() as server:
        yield server


@pytest.fixture
def gitlab():
    with GitLab() as server:
        yield server


@pytest.fixture(params=["github", "gitlab"])
def host(request):
    return request.getfixturevalue(request.param)
