"""Pages. Each reads its input, calls the server's services and queries, and renders a template."""
