"""Runs an attempt's code again, with the public data and nothing else, and compares it with its claim."""
