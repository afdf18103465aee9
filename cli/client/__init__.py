"""A typed client for Medalboard's API. These names are public: see docs/submitting.md."""

from cli.client.client import Client
from cli.client.errors import ClientError, Refused, Unreachable
from cli.client.models import Account, Attempt, Competition, Figures, Row, Run, Team
from cli.client.uploading import UploadProgress

__all__ = [
    "Account",
    "Attempt",
    "Client",
    "ClientError",
    "Competition",
    "Figures",
    "Refused",
    "Row",
    "Run",
    "Team",
    "Unreachable",
    "UploadProgress",
]
