"""The translations, and `python -m frontend.locale`, which brings them up to date with the source."""
