"""The Django project: models, services that write, queries that read, jobs and the REST API."""
