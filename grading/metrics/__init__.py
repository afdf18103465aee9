"""Metrics as pure functions of (truth, predicted). They know nothing of files, ids or competitions."""
