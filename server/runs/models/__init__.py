from server.runs.models.attempt import Attempt, BundleFile, Grade, Medal, Outcome
from server.runs.models.history import Event, ManifestRevision, Review
from server.runs.models.run import Run, State, Track, Trust

__all__ = [
    "Attempt",
    "BundleFile",
    "Event",
    "Grade",
    "ManifestRevision",
    "Medal",
    "Outcome",
    "Review",
    "Run",
    "State",
    "Track",
    "Trust",
]
