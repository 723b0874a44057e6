import pytest

from tests.support.shop import looping_issue


@pytest.fixture
def issue(db):
    return looping_issue(db)
