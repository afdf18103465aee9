"""Background work. The job table is the truth; a Celery message only says "look at it"."""
