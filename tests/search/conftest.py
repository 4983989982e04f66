import pytest

from fcm_maps.search import budgets, stream


@pytest.fixture
def tune(monkeypatch):
    """Changes budgets for one test: `tune(FEW_MAPS=0)`. No plan outlives the numbers that made it."""

    def change(**numbers):
        stream._kept.cache_clear()
        for name, value in numbers.items():
            monkeypatch.setattr(budgets, name, value)

    yield change
    stream._kept.cache_clear()
