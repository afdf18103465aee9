from collections import Counter
from dataclasses import astuple

from grading.catalog import mle_bench_catalog
from grading.medals import Thresholds

ENTRIES = list(mle_bench_catalog().values())


def test_split_sizes():
    sizes = Counter(split for entry in ENTRIES for split in entry.splits)

    assert sizes == {"all": 75, "low": 22, "medium": 38, "high": 15, "systemcard": 30}


def test_each_competition_has_one_complexity_except_the_one_in_no_split():
    others = [entry for entry in ENTRIES if len({"low", "medium", "high"} & set(entry.splits)) != 1]

    assert [(entry.id, entry.splits) for entry in others] == [("spaceship-titanic", ())]


def test_twelve_competitions_have_known_issues():
    assert sum(entry.known_issue is not None for entry in ENTRIES) == 12


def test_an_entry():
    entry = mle_bench_catalog()["spooky-author-identification"]

    assert (entry.teams, entry.lower_is_better) == (1242, True)
    assert entry.thresholds == Thresholds(gold=0.16506, silver=0.26996, bronze=0.29381, median=0.418785)


def test_thresholds_and_percentiles_run_from_best_to_worst():
    for entry in ENTRIES:
        best, *_, worst = entry.score_at_percentile
        assert len(entry.score_at_percentile) == 101, entry.id
        for scores in ([best, *astuple(entry.thresholds), worst], list(entry.score_at_percentile)):
            assert scores == sorted(scores, reverse=not entry.lower_is_better), entry.id


def test_files_are_in_the_competitions_own_folder():
    for entry in ENTRIES:
        assert entry.answers_path.startswith(f"{entry.id}/prepared/private/")
        assert entry.sample_submission_path.startswith(f"{entry.id}/prepared/")
