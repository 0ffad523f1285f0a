"""The conditions in `kpc.yaml` under which a check fails."""

from collections.abc import Iterator
from dataclasses import dataclass

from kpc_tools.domain.wording import quoted
from kpc_tools.evaluation.measure import Measured
from kpc_tools.metrics.verdicts import Verdict
from kpc_tools.review.comparison import Comparison


@dataclass(frozen=True)
class FailedGate:
    gate: str
    message: str


def failed_gates(head: Measured, comparison: Comparison | None) -> Iterator[FailedGate]:
    gates, tree = head.snapshot.settings.gates, head.snapshot.tree
    if comparison and gates.overall_regression and comparison.verdict is Verdict.WORSE:
        yield FailedGate("overall_regression", "the model is worse overall")
    deltas = comparison.categories if comparison else {}
    worse = [node for node, delta in deltas.items() if delta.verdict is Verdict.WORSE]
    for branch in gates.branches:
        if within := [node for node in worse if branch in tree.lineage(node)]:
            yield FailedGate("branches", f"worse in the branch '{branch}': {quoted(within)}")
    coverage = head.evaluation.overall.coverage
    if gates.min_coverage is not None and coverage < gates.min_coverage:
        message = f"coverage is {coverage:.2%}, under the floor of {gates.min_coverage:.2%}"
        yield FailedGate("min_coverage", message)
