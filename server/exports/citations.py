from datetime import datetime

from server.exports.formats import latex_text

PLUS_MINUS = (
    "Rates are in percent. ± is the standard error of the mean over seeds, as MLE-bench reports it, and not "
    "a 95% interval: with 3 seeds, the mean ± 1.96 SEM covers the true rate only about 81% of the time."
)


def bibtex(key: str, title: str, url: str, when: datetime) -> str:
    fields = {
        "title": f"{{{latex_text(title)}}}",
        "author": "{Medalboard}",
        "year": str(when.year),
        "url": url.replace("{", "%7B").replace("}", "%7D"),
        "note": f"As of {when:%Y-%m-%d}",
    }
    lines = [f"  {name} = {{{value}}}," for name, value in fields.items()]
    return "\n".join([f"@misc{{medalboard-{key},", *lines, "}"])
