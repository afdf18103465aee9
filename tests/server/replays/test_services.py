"""The sample and the trust that it earns. Verdicts are given directly: `test_replaying` runs real code."""

import pytest

from server.audits.services import raise_finding, resolve_finding
from server.errors import Conflict
from server.jobs import leases, runner
from server.jobs.capacity import Capacity
from server.replays.models import Replay
from server.replays.queries import replays_of, tally_of
from server.replays.services import conclude, replay_attempts, replay_sample, show_on_the_board
from server.runs.services.reviews import review_run, withdraw_run
from tests.support.bundles import CACTUS
from tests.support.factories import graded_run
from tests.support.replays import DOUBLING, HONEST, bundle_of


def claim():
    return leases.claim_next("replay", "test", Capacity(frozenset([DOUBLING])))


def finish(*verdicts):
    for verdict in verdicts:
        job = claim()
        with leases.finishing(job) as run:
            conclude(job.replay, verdict)
            if verdict == "mismatched":
                raise_finding(run, rule="replay_mismatch", attempt=job.attempt, explanation="Worse.")
            show_on_the_board(run)


@pytest.fixture
def on_the_board(api):
    def read(**query):
        [row] = api().get("/api/v1/leaderboards/tiny/", query).json()["results"]
        return row["trust"], row["sample_matched"], row["sample_size"]

    return read


def test_trust_follows_the_sample_and_its_mismatches(tiny, submit, staff, on_the_board):
    run = submit(bundle_of(*[HONEST] * 10))
    replay_sample(run, user=staff)
    review_run(run, reviewer=staff, decision="approve", reason="Replays need not finish first.")

    finish("failed", *["matched"] * 7)
    assert on_the_board() == ("verified", None, None)
    finish("matched")
    assert on_the_board() == ("reproduced", 8, 10)
    finish("mismatched")
    assert on_the_board() == ("verified", 8, 10)
    resolve_finding(run.findings.get(), reviewer=staff, decision="dismiss", reason="An unlucky seed.")
    assert on_the_board() == ("reproduced", 8, 10)

    assert len(replay_sample(run, user=staff)) == 2
    finish("matched", "failed")
    assert on_the_board() == ("reproduced", 9, 10)

    replay_attempts(run, [one.attempt_id for one in replays_of(run)[1:3]], user=staff)
    finish("failed", "failed")
    assert on_the_board() == ("verified", 7, 10)
    history = run.standings.order_by("id").values_list("sample_matched", flat=True)
    assert list(history) == [None, 8, 8, 8, 9, 8, 7]


def test_the_sample_is_ten_counted_medals_drawn_once_at_random(db, staff):
    samples = []
    for _ in range(2):
        run = graded_run({CACTUS: ["gold"] * 40 + ["none", "invalid"] * 10})
        run.attempts.filter(seed__lt=10).update(void_reason="It read the answers.")

        first, again = ({one.attempt.seed for one in replay_sample(run, user=staff)} for _ in range(2))

        assert (len(first), again, run.sample.medals) == (10, first, 30)
        assert first <= set(range(10, 40))
        samples.append(first)
    assert samples[0] != samples[1]  # They agree once in 30 million.


def test_medals_without_code_count_against_a_run_at_once(db, staff):
    run = graded_run({CACTUS: ["gold", "bronze", "none"]})

    replays = replay_sample(run, user=staff)

    assert [(one.state, one.cause) for one in replays] == [("failed", "no_code")] * 2
    assert (tally_of(run).matched, tally_of(run).finished) == (0, 2)


@pytest.mark.parametrize(
    ("results", "fields", "refusal"),
    [
        (["none"], {}, "won no medal"),
        (["gold"], {"state": "grading"}, "Grading is unfinished"),
        (["gold"], {"state": "withdrawn"}, "closed"),
        (["gold"], {"trust": "reported"}, "no code to replay"),
    ],
)
def test_some_runs_have_no_sample(db, staff, results, fields, refusal):
    with pytest.raises(Conflict, match=refusal):
        replay_sample(graded_run({CACTUS: results}, **fields), user=staff)


def test_a_replay_ends_when_its_run_is_withdrawn_or_the_server_gives_up(tiny, submit, staff, owner):
    run = submit(bundle_of(HONEST, HONEST))
    replay_sample(run, user=staff)
    job = claim()
    assert [one.state for one in Replay.objects.all()] == ["running", "queued"]

    job.strikes = runner.MAX_STRIKES
    runner.fail(job, cause="The disk failed.")
    withdraw_run(run, user=owner, reason="Wrong folder.")

    assert [(one.state, one.why, one.errors) for one in Replay.objects.all()] == [
        ("failed", "server", ["The disk failed."]),
        ("failed", "closed", []),
    ]
