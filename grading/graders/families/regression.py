"""Competitions that ask for quantities."""

from dataclasses import replace

from grading.graders.common_metrics import MAE, RMSLE
from grading.graders.grader import Grader, Rows
from grading.tables.cells import NON_NEGATIVE, NUMBER, WHOLE_NUMBER


def _whole_mae(rows: Rows) -> float:
    """Rounded as on Kaggle's leaderboard, with a half going to the even neighbour."""
    return round(MAE.score(rows), 0)


GRADERS = {
    "nomad2018-predict-transparent-conductors": Grader(
        task="Estimate two energies of a crystal that decide whether it makes a transparent conductor.",
        metric=replace(RMSLE, name="Mean column-wise RMSLE"),
        ids={"id": WHOLE_NUMBER},
        targets=dict.fromkeys(["formation_energy_ev_natom", "bandgap_energy_ev"], NON_NEGATIVE),
    ),
    "predict-volcanic-eruptions-ingv-oe": Grader(
        task="Estimate from seismic signals how long it will be until a volcano erupts.",
        metric=replace(MAE, score=_whole_mae),
        ids={"segment_id": WHOLE_NUMBER},
        targets={"time_to_eruption": NUMBER},
    ),
}
