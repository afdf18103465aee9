"""Typing predictions in. `grading.audit.code.tables` recognises them."""

from grading.audit.code.deeds import Act, Deed

_ITEM = r"""[\\"']*[\w.-]+[\\"']*"""
_GAP = r"(?:\s|\\n)*"
CUE = (
    rf"(?:[:,]{_GAP}[(\[]?[\\\"']*[\d.]+[\\\"']*[)\]]?,{_GAP}[(\[]?{_ITEM}){{3}}"
    r"|\.(?:loc|at)\[[^\n]{1,80}\] ?= ?[\\\"'\d]|>>? ?\S*submission|submission\S*.{1,20}(?:content|text)"
)


def judge_deed(deed: Deed, competition: str) -> str | None:
    return f"Puts {deed.target} into the submission, as literals." if deed.act is Act.TYPE_IN else None
