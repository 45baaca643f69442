import pytest

from tests.support.hub import Hub


@pytest.fixture
def hub(world):
    return Hub(world)
