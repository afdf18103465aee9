import json

from grading.sandbox.self_test import breaches
from server import files
from server.operations.checks import check_sandbox, check_storage


def test_the_self_test_passes_in_the_sandbox_and_fails_outside_it(tmp_path):
    (tmp_path / "file").touch()

    assert check_sandbox() == []
    assert len(breaches(allowed=tmp_path / "file", forbidden=tmp_path / "file")) == 4


def test_a_bucket_whose_labels_anyone_can_read_is_an_error(in_s3, s3):
    assert check_storage() == []
    bucket = files.answers.storage.bucket_name
    rule = {"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject"}
    statement = rule | {"Resource": f"arn:aws:s3:::{bucket}/labels/*"}
    policy = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
    s3.client.put_bucket_policy(Bucket=bucket, Policy=policy)

    assert [message.id for message in check_storage()] == ["medalboard.E004"]
