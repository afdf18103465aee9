from frontend.vocabulary import CATALOG_TERMS, DISCLOSURE_QUESTIONS, submission_format
from grading.catalog import mle_bench_catalog
from grading.graders import grader_for
from grading.manifest import Disclosures


def test_every_disclosure_has_its_question():
    assert list(DISCLOSURE_QUESTIONS) == list(Disclosures.model_fields)


def test_every_category_can_be_translated():
    assert {entry.category for entry in mle_bench_catalog().values()} - CATALOG_TERMS.keys() == set()


def test_a_graders_format_is_put_into_words():
    assert submission_format(grader_for("spooky-author-identification")) == (
        "One row for each of the sample submission’s, matched on id. In EAP, HPL, MWS: a number from 0 to 1. "
        "Each row adds up to 1. No other column is allowed."
    )
