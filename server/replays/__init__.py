"""Replays of attempts, the sample of them that is drawn for a run, and the trust that it earns."""
