from prometheus_client.parser import text_string_to_metric_families

from tests.support.bundles import CACTUS, seed_folders, zipped
from tests.support.uploads import post_whole


def test_metrics_are_closed_without_the_token(db, client, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = "secret"
    assert client.get("/metrics", headers={"Authorization": "Bearer wrong"}).status_code == 401


def test_metrics_count_jobs_and_outcomes(client, settings, import_labels, submit, receive):
    settings.METRICS_TOKEN = "secret"
    import_labels(CACTUS)
    submit(seed_folders(CACTUS, "perfect", "missing_row"))
    receive(seed_folders(CACTUS, "good"))

    text = client.get("/metrics", headers={"Authorization": "Bearer secret"}).text

    families = text_string_to_metric_families(text)
    values = {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}
    assert values["medalboard_queue_depth", "grading"] == 1
    assert values["medalboard_job_seconds_count", "grade"] == 2
    assert values["medalboard_attempts", "scored"] == values["medalboard_attempts", "invalid"] == 1
    assert values["medalboard_workers", "grading"] == 0


def test_without_storage_the_site_is_not_ready_and_asks_uploaders_to_come_back(
    api, owner, settings, tmp_path
):
    (tmp_path / "file").touch()
    broken = {**settings.STORAGES["default"], "OPTIONS": {"location": tmp_path / "file"}}
    settings.STORAGES = settings.STORAGES | {"default": broken}

    ready, upload = api().get("/readyz"), post_whole(api(owner), zipped(seed_folders(CACTUS, "good")))

    assert (ready.status_code, ready.json()) == (503, {"database": True, "storage": False, "broker": True})
    assert (upload.status_code, upload["Retry-After"]) == (503, "5")


def test_a_nul_in_the_address_never_reaches_the_database(api):
    assert api().get("/api/v1/leaderboards/mle-bench/?split=%00").status_code == 400
    assert api().get(f"/competitions/{CACTUS}/files/%00").status_code == 400
