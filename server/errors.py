"""Refusals whose messages are meant for the person who asked. Any other exception is our own fault."""

from django.utils.functional import Promise


class Refusal(Exception):
    status = 400

    def __init__(self, *causes: str | Promise) -> None:
        self.causes = [str(cause) for cause in causes]
        super().__init__(" ".join(self.causes))


class NotAllowed(Refusal):
    status = 403


class Conflict(Refusal):
    """The request is sound, but not in the present state of things."""

    status = 409


class TooLarge(Refusal):
    status = 413
