import pytest

from tests.support.doctor import Healthy


@pytest.fixture
def healthy(world, monkeypatch):
    return Healthy(world, monkeypatch)
