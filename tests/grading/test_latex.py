import pytest

from grading.latex import latex_table, latex_text
from tests.support.latex import compile_latex

ALPHA = "\N{GREEK SMALL LETTER ALPHA}"


@pytest.mark.parametrize(
    ("text", "source"),
    [
        (f"{ALPHA}-Evolve", r"$\alpha$-Evolve"),
        ("Sa\u0303o  Paulo\n", r"S{\~{a}}o Paulo"),
        ("R&D 100%", r"R\&D 100\%"),
        ("通义", "TongYi"),
        ("a\x00\u202eb", "ab"),
        ("\N{FULLWIDTH REVERSE SOLIDUS}input", r"\textbackslash{}input"),
    ],
)
def test_text_becomes_ascii_that_means_the_same(text, source):
    assert latex_text(text) == source


def test_any_text_compiles_and_fits(tmp_path):
    scripts = "".join(map(chr, [*range(0x530), *range(0x1E00, 0x2300), *range(0x1F680, 0x1F690)]))
    names = [scripts[at : at + 40] for at in range(0, len(scripts), 40)]
    names += ["[1]", "*", "W" * 120, "m" * 120, "-" * 120, "a-" * 60, "@ " * 60, "_" * 120]
    rows = [[name, "100.00 ± 33.33", name[::-1]] for name in names]

    wide = latex_table(
        "W" * 240, ["W" * 120, "Rate", "B"], rows, numeric=[False, True, False], notes=names[-8:]
    )
    narrow = latex_table("Narrow", ["A", "B"], [["[1]", "1"], ["*", "2"]] * 1500, numeric=[False, True])
    empty = latex_table("Empty", ["A"], [], numeric=[False], notes=["Nothing."])

    assert compile_latex(tmp_path, wide, narrow, empty) == []
    assert narrow.count("* & 2") == 1500


def test_headings_take_two_lines_before_a_word_is_broken(tmp_path):
    header = ["Split", "Medal rate ± SEM", "95% interval", "Gold", "Above median", "Valid", "Attempted"]
    row = ["systemcard", "100.00 ± 33.33", "66.67 to 100.00", "100.00", "100.00", "100.00", "75 of 75"]
    numeric = [False] + [True] * 6

    crowded = latex_table("Crowded", header, [row], numeric=numeric)
    roomy = latex_table("Roomy", header[:2], [row[:2]], numeric=numeric[:2])

    assert "\nsystemcard & " in crowded
    assert r"Above\\{}median" in crowded
    assert r"Split & Medal rate $\pm$ SEM" in roomy
    assert compile_latex(tmp_path, crowded) == []


def test_only_negative_figures_get_minus_signs():
    source = latex_table("Signs", ["A", "B"], [["-1", "-6.5 to -1e-05"]], numeric=[False, True])

    assert "-1 & $-$6.5 to $-$1e-05" in source


def test_the_check_notices_a_table_that_leaves_the_page(tmp_path):
    [problem] = compile_latex(tmp_path, rf"\begin{{tabular}}{{l}}{'W' * 60}\end{{tabular}}")

    assert problem.startswith("Overfull")
