"""Grading, bundles, statistics and the sandbox: plain Python, with no Django."""
