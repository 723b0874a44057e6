import pytest

from tests.support.helpdesk import Helpdesk


@pytest.fixture
def helpdesk(db):
    return Helpdesk(db)
