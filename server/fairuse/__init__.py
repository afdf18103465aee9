"""Limits on each user. They are counted in the database, so they hold across web processes."""
