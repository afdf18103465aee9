import time
from collections.abc import Callable, Iterator, Mapping
from typing import IO, Any, Self

from cli.client.models import Account, Attempt, Competition, Row, Run
from cli.client.session import OnRetry, Session
from cli.client.uploading import UploadProgress, upload_in_parts
from grading.catalog import MLE_BENCH

DEFAULT_RETRIES = 8
_FIRST_POLL_SECONDS, _SLOWEST_POLL_SECONDS = 0.25, 5


class Client:
    """One Medalboard server. Published results need no token. Every method may raise `ClientError`."""

    def __init__(
        self,
        url: str,
        token: str | None = None,
        *,
        retries: int = DEFAULT_RETRIES,
        on_retry: OnRetry | None = None,
    ) -> None:
        self._session = Session(url, token, retries=retries, on_retry=on_retry)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._session.close()

    @property
    def url(self) -> str:
        return self._session.url

    def account(self) -> Account:
        return Account(**self._session.request("GET", "me/"))

    def competitions(self) -> list[Competition]:
        return [Competition(**one) for one in self._session.pages("competitions/")]

    def leaderboard(
        self,
        benchmark: str = MLE_BENCH,
        *,
        split: str | None = None,
        trust: str | None = None,
        track: str | None = None,
        exclude: str | None = None,
    ) -> list[Row]:
        filters = {"split": split, "trust": trust, "track": track, "exclude": exclude}
        return [Row(**row) for row in self._session.pages(f"leaderboards/{benchmark}/", **filters)]

    def upload(
        self,
        archive: IO[bytes],
        *,
        name: str,
        manifest: Mapping[str, Any] | None = None,
        team: int | None = None,
        artifacts_public: bool | None = None,
        supersedes: str | None = None,
        on_progress: Callable[[UploadProgress], None] = lambda _progress: None,
    ) -> Run:
        """Send a seekable archive. Called again under the same name, it sends only what is missing."""
        entry = {
            "manifest": dict(manifest or {}),
            "team": team,
            "artifacts_public": artifacts_public,
            "supersedes": supersedes,
        }
        return Run(**upload_in_parts(self._session, archive, name=name, entry=entry, on_progress=on_progress))

    def run(self, run_id: str) -> Run:
        return Run(**self._session.request("GET", f"runs/{run_id}/"))

    def own_runs(self) -> list[Run]:
        """Newest first."""
        return [Run(**run) for run in self._session.pages("runs/", mine=True)]

    def follow(self, run_id: str) -> Iterator[Run]:
        """The run again and again, the last time once it is no longer being worked on."""
        pause = _FIRST_POLL_SECONDS
        while (run := self.run(run_id)).is_working:
            yield run
            time.sleep(pause)
            pause = min(pause * 1.2, _SLOWEST_POLL_SECONDS)
        yield run

    def wait(self, run_id: str) -> Run:
        return next(run for run in self.follow(run_id) if not run.is_working)

    def attempts(self, run_id: str) -> list[Attempt]:
        return [Attempt(**one) for one in self._session.pages(f"runs/{run_id}/attempts/")]

    def edit_manifest(self, run_id: str, fields: Mapping[str, Any]) -> Run:
        return Run(**self._session.request("PATCH", f"runs/{run_id}/manifest/", json=dict(fields)))

    def change_choices(
        self, run_id: str, *, artifacts_public: bool | None = None, supersedes: str | None = None
    ) -> Run:
        choices = {"artifacts_public": artifacts_public, "supersedes": supersedes}
        return Run(**self._session.request("PATCH", f"runs/{run_id}/", json=choices))

    def withdraw(self, run_id: str, reason: str) -> Run:
        return Run(**self._session.request("POST", f"runs/{run_id}/withdrawal/", json={"reason": reason}))
