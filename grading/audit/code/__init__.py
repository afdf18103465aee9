"""From code to deeds: what Python, shell commands and tool calls would do. Nothing is ever executed."""
