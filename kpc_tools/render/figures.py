"""How figures are written, so that every form of a report shows the same digits."""

from kpc_tools.evaluation.measure import Overall
from kpc_tools.metrics.confusions import ConfusedPair
from kpc_tools.metrics.figures import CategoryFigures
from kpc_tools.render.report import percent, score
from kpc_tools.review.comparison import CategoryDelta

OWN_COLUMNS = ("Rows", "Precision", "Recall", "F1")
DELTA_COLUMNS = ("Rows", "Base F1", "Head F1", "Change")


def threshold_text(threshold: float | None) -> str:
    return "none" if threshold is None else f"{threshold:.4f}"


def target_text(overall: Overall) -> str:
    return f"{overall.target_accuracy * 100:g}%"


def overall_cells(overall: Overall) -> dict[str, str]:
    return {
        "Accuracy": percent(overall.accuracy),
        "Macro-F1": score(overall.macro_f1),
        "Hierarchical F1": score(overall.hierarchical_f1),
        "Coverage": percent(overall.coverage),
        "Threshold": threshold_text(overall.threshold),
        "Accuracy of accepted rows": percent(overall.accepted_accuracy),
        "Dumped rows accepted": percent(overall.dumped_accepted),
        "Rows scored": f"{overall.rows_scored:,}",
    }


def own_cells(own: CategoryFigures) -> list[str]:
    figures = (own.precision, own.recall, own.f1)
    return [f"{own.rows:,}", *(score(figure if own.rows else None) for figure in figures)]


def delta_cells(delta: CategoryDelta) -> list[str]:
    change = "–" if delta.change is None else f"{delta.change:+z.3f}"
    return [f"{delta.rows:,}", score(delta.base_f1), score(delta.head_f1), change]


def pair_cells(pair: ConfusedPair) -> dict[str, str]:
    # Weights can be shares of sales, whose sums would all round to 0.
    return {
        "Errors": f"{pair.errors:,.0f}" if pair.errors >= 10 else f"{pair.errors:.2g}",
        "1 as 2": f"{pair.label_1_confuse:.0%}",
        "Of 1": f"{pair.fraction_of_error_to_label_1:.1%}",
        "Of 2": f"{pair.fraction_of_error_to_label_2:.1%}",
        "Of all": f"{pair.fraction_of_all_errors:.1%}",
        "Cumulative": f"{pair.fraction_of_all_errors_cumulative:.1%}",
    }
