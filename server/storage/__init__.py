"""Backends for `server.files`. They hold a file whole or not at all, and give none a URL."""
