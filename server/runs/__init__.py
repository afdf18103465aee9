"""Runs, from upload to review."""
