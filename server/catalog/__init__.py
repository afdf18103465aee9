"""Benchmarks, competitions, and the versions of their thresholds and labels."""
