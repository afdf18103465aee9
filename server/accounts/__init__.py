"""Users, their teams and their API tokens."""
