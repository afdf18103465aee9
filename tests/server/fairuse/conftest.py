from datetime import timedelta

import pytest
from django.utils import timezone


class Clock:
    def __init__(self):
        self.now = timezone.now().replace(second=20, microsecond=0)

    def advance(self, **duration):
        self.now += timedelta(**duration)


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """It stands still, 20 seconds into a minute."""
    stopped = Clock()
    monkeypatch.setattr(timezone, "now", lambda: stopped.now)
    return stopped
