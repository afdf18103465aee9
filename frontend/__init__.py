"""The site: page views, forms, templates and static files."""
