"""The entry points of docker-compose.yml as plain processes, on PostgreSQL, Redis and S3."""

import json
import subprocess
from contextlib import ExitStack

import pytest

from testbed.bundles import CACTUS, COMPLETE_MANIFEST, prepared_data, seed_folders, zipped
from testbed.cluster import Cluster
from testbed.faults.disk import small_disk
from testbed.faults.harness import COMPETITIONS, Harness, environment
from testbed.faults.injections import FAULTS
from testbed.live import Installation, wait_for
from tests.support.stack import installed


def test_nothing_is_lost_to_one_of_each_fault(tmp_path, postgres, redis, s3):
    with ExitStack() as stack:
        disk = installed(stack.enter_context, small_disk())
        options = {"environment": environment(4), "wrapper": disk.wrapper, "scratch": disk.path}
        cluster = stack.enter_context(Cluster(tmp_path, postgres, redis, s3, **options))
        cluster.manage("import_labels", prepared_data(tmp_path / "data", *COMPETITIONS))

        report = Harness(cluster, disk, seed=1, lease_seconds=4).run(1, once_each=True)

    assert report.losses == []
    assert report.faults == dict.fromkeys(FAULTS, 1)


@pytest.mark.slow
def test_an_upload_made_without_redis_is_graded_when_it_returns(tmp_path, postgres, redis):
    with Cluster(tmp_path, postgres, redis, None) as cluster:
        cluster.manage("import_labels", prepared_data(tmp_path / "data", CACTUS))
        cluster.start_site()
        cluster.start_worker("worker")
        client = cluster.wait_until_ready().client(cluster.token("team"))
        cluster.wait_for_workers(1)
        redis.stop()
        try:
            run = client.upload(zipped(seed_folders(CACTUS, "perfect")))
            wait_for(
                lambda: cluster.value("SELECT count(*) FROM jobs_worker") == 0, "the worker to go offline"
            )
            assert client.read(f"runs/{run}/")["state"] == "received"
        finally:
            redis.start()

        assert client.settled(run)["progress"]["outcomes"]["scored"] == 1


@pytest.mark.slow
def test_a_worker_outlives_an_error_from_redis(tmp_path, postgres, redis):
    with Cluster(tmp_path, postgres, redis, None) as cluster, redis.connect() as broker:
        cluster.manage("import_labels", prepared_data(tmp_path / "data", CACTUS))
        cluster.start_site()
        cluster.start_worker("worker")
        client = cluster.wait_until_ready().client(cluster.token("team"))
        cluster.wait_for_workers(1)

        def interrupt():
            """As Redis does to a waiting client when it is made a replica."""
            return any(broker.client_unblock(one["id"], error=True) for one in broker.client_list())

        wait_for(interrupt, "the worker to wait for a task")
        worker = cluster.services["worker"].process
        wait_for(lambda: worker.poll() is not None or interrupt(), "the worker to wait again")

        assert worker.poll() is None
        run = client.upload(zipped(seed_folders(CACTUS, "perfect")))
        assert client.settled(run)["progress"]["outcomes"]["scored"] == 1


def test_a_backup_taken_during_grading_moves_an_embedded_site_to_production(tmp_path, postgres, redis, s3):
    leases = {"MEDALBOARD_LEASE_SECONDS": "4", "MEDALBOARD_SWEEP_SECONDS": "1"}
    with Installation(tmp_path, environment=leases) as old:
        old.run("manage", "import_labels", prepared_data(tmp_path / "data", CACTUS))
        token = old.token("reviewer", "--staff")
        client = old.serve().client(token)
        published = client.upload(zipped(seed_folders(CACTUS, "perfect")), COMPLETE_MANIFEST)
        client.settled(published)
        client.post(f"runs/{published}/reviews/", json={"decision": "approve", "reason": "Fine."})
        [certificate] = client.read(f"runs/{published}/certificates/")["results"]
        signed = client.read(f"certificates/{certificate['id']}.json")
        backup = subprocess.Popen(
            [old.executable, "manage", "backup", tmp_path / "backup"], env=old.environment
        )
        runs = []
        while backup.poll() is None:  # So there is work in hand at whatever moment it reads the database.
            if not runs or client.read(f"runs/{runs[-1]}/")["state"] != "received":
                files = seed_folders(CACTUS, *["perfect"] * 2) | {"note.txt": str(len(runs))}
                runs.append(client.upload(zipped(files)))
        assert backup.returncode == 0

    with Cluster(tmp_path / "new", postgres, redis, s3, environment=leases) as new:
        new.manage("restore", tmp_path / "backup")
        assert new.value("SELECT count(*) FROM runs_run WHERE state IN ('received', 'grading')") > 0
        new.start_site()
        new.start_worker("worker", threads=2)
        client = new.wait_until_ready().client(token)
        restored = [run for (run,) in new.rows("SELECT id::text FROM runs_run WHERE id != %s", published)]
        later = client.upload(zipped(seed_folders(CACTUS, "perfect", "perfect")))

        assert {client.settled(run)["progress"]["outcomes"]["scored"] for run in (*restored, later)} == {2}
        assert client.read(f"certificates/{certificate['id']}.json") == signed
        assert new.get("/readyz").json() == {"database": True, "storage": True, "disk": True, "broker": True}
        deployed = {"MEDALBOARD_SITE_URL": "https://board.example.org"}
        new.manage("check", "--deploy", "--fail-level=WARNING", **deployed)
        assert new.stop("worker") == 0
        lines = map(json.loads, (new.folder / "worker.log").read_text().splitlines())
        assert f"Run {later} is now graded." in [
            one["message"] for one in lines if one.get("run_id") == later
        ]
