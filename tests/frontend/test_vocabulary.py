from frontend.vocabulary import CATALOG_TERMS, DISCLOSURE_QUESTIONS
from grading.catalog import mle_bench_catalog
from grading.manifest import Disclosures


def test_every_disclosure_has_its_question():
    assert list(DISCLOSURE_QUESTIONS) == list(Disclosures.model_fields)


def test_every_category_can_be_translated():
    assert {entry.category for entry in mle_bench_catalog().values()} - CATALOG_TERMS.keys() == set()
