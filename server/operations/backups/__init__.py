"""A backup is a folder: an index, every row of the database, and the stored files."""
