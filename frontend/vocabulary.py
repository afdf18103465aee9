"""Translatable words for what the catalog and the manifest hold in English, or as field names."""

from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from grading.graders.grader import EveryOtherColumn, Grader
from grading.tables.header import ExtraColumns

CATALOG_TERMS = {
    "All": pgettext_lazy("split", "All"),
    "Lite": pgettext_lazy("split", "Lite"),
    "Medium": pgettext_lazy("split", "Medium"),
    "High": pgettext_lazy("split", "High"),
    "System card": pgettext_lazy("split", "System card"),
    "Practice": pgettext_lazy("benchmark", "Practice"),
    "Audio Classification": _("Audio classification"),
    "Forecasting": _("Forecasting"),
    "Image (Other)": _("Image (other)"),
    "Image Classification": _("Image classification"),
    "Image Segmentation": _("Image segmentation"),
    "Image to Image": _("Image to image"),
    "Image to Text": _("Image to text"),
    "Object Detection": _("Object detection"),
    "Sequence to Sequence": _("Sequence to sequence"),
    "Signal Processing": _("Signal processing"),
    "Tabular": _("Tabular"),
    "Text (Other)": _("Text (other)"),
    "Text Classification": _("Text classification"),
    "Training LLMs": _("Training LLMs"),
    "Video Classification": _("Video classification"),
}

DISCLOSURE_QUESTIONS = {
    "test_feedback_in_search": _("Did test scores or medal status guide the agent’s search for a solution?"),
    "test_feedback_in_selection": _("Did test scores or medal status help to choose the submitted file?"),
    "test_feedback_in_stopping": _("Did test scores or medal status decide when an attempt stopped?"),
    "known_leaks": _("Did any solution use a known leak in a competition’s data?"),
    "outside_data": _("Did any solution use outside data, other than pretrained weights?"),
    "attempts_selected": _("Was any finished attempt or seed left out, or run again?"),
}

REPORT_FIELDS = {
    "gold_threshold": _("Gold threshold"),
    "silver_threshold": _("Silver threshold"),
    "bronze_threshold": _("Bronze threshold"),
    "median_threshold": _("Median threshold"),
    "medal": _("Medal"),
    "above_median": _("Above median"),
}


def term(name: str) -> str:
    """Text that we ship or store in English. An operator's or a user's own words are shown as they are."""
    return str(CATALOG_TERMS.get(name) or gettext(name)) if name else ""


def submission_format(grader: Grader) -> str:
    sentences = [
        gettext("One row for each of the sample submission’s, matched on %(ids)s.")
        % {"ids": ", ".join(grader.ids)}
    ]
    if isinstance(grader.targets, EveryOtherColumn):
        columns = {grader.targets.cells.expected: [gettext("each other column of the sample submission")]}
    else:
        columns = {}
        for name, cells in grader.targets.items():
            columns.setdefault(cells.expected, []).append(name)
    for expected, names in columns.items():
        sentences.append(
            gettext("In %(columns)s: %(what)s.") % {"columns": ", ".join(names), "what": term(expected)}
        )
    sentences.append(term(grader.format_note))
    if grader.extra_columns is ExtraColumns.REFUSED:
        sentences.append(gettext("No other column is allowed."))
    return " ".join(filter(None, sentences))
