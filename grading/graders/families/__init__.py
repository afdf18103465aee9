"""The built-in graders. Each module here has `GRADERS`, a mapping from competition ids to graders."""
