"""From an uploaded archive to a tree of files, trusting nothing that the archive says."""
