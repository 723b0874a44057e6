import pytest

from tests.support.langsmith_stand_in import LangSmithStandIn


@pytest.fixture
def langsmith(monkeypatch):
    from langsmith import utils

    with LangSmithStandIn() as stand_in:
        for name, value in stand_in.environment.items():
            monkeypatch.setenv(name, value)
        utils.get_env_var.cache_clear()
        yield stand_in
