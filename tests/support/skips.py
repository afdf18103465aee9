"""`--forbid-skips`, for a machine on which everything has been installed."""

import os

import pytest


def pytest_addoption(parser):
    parser.addoption("--forbid-skips", action="store_true", help="fail a test that would be skipped")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if not (hasattr(report, "wasxfail") or _needs_what_cannot_be_installed(item)):
        _fail_if_skipped(report, item.config)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    _fail_if_skipped(report, collector.config)
    return report


def _needs_what_cannot_be_installed(item):
    lacks_real_data = "real" in item.fixturenames and not os.environ.get("MEDALBOARD_SHARED")
    return lacks_real_data or item.get_closest_marker("gpu")


def _fail_if_skipped(report, config):
    if report.skipped and config.getoption("--forbid-skips"):
        report.outcome, report.longrepr = "failed", f"Skips are forbidden. {report.longrepr[2]}"
