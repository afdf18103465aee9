"""Grades files without a server, straight from a prepared data directory. See docs/local-grading.md."""
