"""Evidence of broken rules, and what reviewers decide about it."""
