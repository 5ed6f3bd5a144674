import pytest

import recorded


@pytest.fixture
def without_warnings():
    """Fails a test at any warning of tailboard's that it does not expect. Those never raise."""
    with recorded.warnings() as said:
        yield
    assert said == []
