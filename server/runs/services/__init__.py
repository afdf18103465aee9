"""Everything that writes to a run. Pages, the API, commands and jobs all come through here."""
