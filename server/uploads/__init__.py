"""Resumable uploads: an archive arrives in checksummed parts, and a worker joins them."""
