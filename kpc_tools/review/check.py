"""The main job: lint, diff, label map, retrain and compare."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace

from kpc_tools.domain.diff import Change, LabelChange, find_label_changes
from kpc_tools.domain.errors import KpcError
from kpc_tools.domain.progress import Progress, silent
from kpc_tools.evaluation.cross_validation import CrossValidation
from kpc_tools.evaluation.measure import Evaluation, Measured, measure_folds, measure_snapshot
from kpc_tools.evaluation.training_set import require_trainable
from kpc_tools.lint.engine import LintResult, lint
from kpc_tools.review.changes import RowTraffic, changes_between, row_traffic
from kpc_tools.review.comparison import CategoryDelta, Comparison, compare, new_delta
from kpc_tools.review.gates import FailedGate, failed_gates
from kpc_tools.storage.repository import Base, Repository
from kpc_tools.storage.snapshot import Snapshot
from kpc_tools.storage.sources import MissingContentError


@dataclass(frozen=True)
class CheckResult:
    """With lint errors there are no evaluations; on a first run, none of the base."""

    head: Snapshot
    base: Base
    commit: str | None
    lint: LintResult
    changes: Sequence[Change] = ()
    label_changes: Sequence[LabelChange] = ()
    traffic: RowTraffic | None = None
    head_evaluation: Evaluation | None = None
    base_evaluation: Evaluation | None = None
    comparison: Comparison | None = None
    first_run: str | None = None
    """Why there is no base model to compare with."""
    failed_gates: Sequence[FailedGate] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not self.lint.errors and not self.failed_gates

    @property
    def has_changed(self) -> bool:
        """Also where only rows' `source` or repeats differ, which moves figures but no category."""
        base = self.base.snapshot
        return bool(self.changes or (base and base.summary.digests != self.head.summary.digests))

    @property
    def categories(self) -> dict[str, CategoryDelta]:
        if self.comparison:
            return self.comparison.categories
        figures = self.head_evaluation.categories if self.head_evaluation else {}
        return {node: new_delta(own) for node, own in figures.items()}

    def as_json(self) -> dict[str, object]:
        compared = asdict(replace(self.comparison, categories={})) if self.comparison else {}
        sides = {"base": self.base_evaluation, "head": self.head_evaluation}
        return {
            "passed": self.passed,
            "commit": self.commit,
            "base_commit": self.base.commit,
            "first_run": self.first_run,
            **self.lint.as_json(),
            "failed_gates": [asdict(gate) for gate in self.failed_gates],
            "changes": [change.as_json() for change in self.changes],
            "label_changes": [change.as_json() for change in self.label_changes],
            "rows": self.traffic and asdict(self.traffic),
            "folds": list(self.head_evaluation.folds) if self.head_evaluation else [],
            "overall": {
                **{name: side and asdict(side.overall) for name, side in sides.items()},
                **{
                    key: compared.get(key)
                    for key in ("verdict", "like_for_like", "relabelled", "added")
                },
            },
            "categories": {node: asdict(delta) for node, delta in self.categories.items()},
            "new_confusions": compared.get("new_confusions", []),
        }


def check(
    repository: Repository,
    against: str | None = None,
    *,
    folds: int | None = None,
    skip_history: bool = False,
    progress: Progress = silent,
) -> CheckResult:
    head, base = repository.head(), repository.base(against)
    commit = repository.git.commit("HEAD") if base.commit else None
    with progress("Reading and linting"):
        linted = lint(head, base.snapshot, skip_history=skip_history)
    if linted.errors:
        return CheckResult(head, base, commit, linted, _changes(base, head, progress))

    # Only one side's rows are held during a training, which is when memory peaks.
    if base.snapshot:
        base.snapshot.release_rows(keeping=head)
    now = measure_snapshot(head, folds, progress, "head")
    now.validation.release_rows()
    result = CheckResult(head, base, commit, linted, _changes(base, head, progress))
    if base.snapshot:
        head.release_rows(keeping=base.snapshot)
    before = _measure_base(base, now, progress)
    if isinstance(before, str):
        result = replace(result, first_run=before)
    else:
        label_changes = find_label_changes(before.snapshot.label_map, head.label_map)
        result = replace(
            result,
            label_changes=label_changes,
            traffic=row_traffic(before.snapshot, head),
            base_evaluation=before.evaluation,
            comparison=compare(before, now, _touched(result.changes, label_changes, before, now)),
        )
    gates = list(failed_gates(now, result.comparison))
    return replace(result, head_evaluation=now.evaluation, failed_gates=gates)


def _changes(base: Base, head: Snapshot, progress: Progress) -> list[Change]:
    if not base.snapshot or head.syntax_problems or head.field_problems:
        return []
    with progress("Finding the changes"):
        return changes_between(base.snapshot, head)


def _measure_base(base: Base, head: Measured, progress: Progress) -> Measured | str:
    """The base on head's folds, or the reason why it has no model."""
    if base.snapshot is None:
        return base.note
    try:
        require_trainable(base.snapshot)
        validation = CrossValidation(base.snapshot, progress, "the base")
        if validation.fingerprint == head.validation.fingerprint and not _differ(
            base.snapshot, head.snapshot
        ):
            return replace(head, validation=validation)
        return measure_folds(validation, head.evaluation.folds)
    except MissingContentError:
        raise
    except KpcError as error:
        return f"{base.note} has no model: {error.message}"


def _differ(base: Snapshot, head: Snapshot) -> bool:
    """Whether equal predictions could still give other figures."""

    def shape(side: Snapshot) -> object:
        places = {
            entry.id: (entry.parent, side.label_map.categories[entry.id]) for entry in side.tree
        }
        return places, side.settings.target_accuracy

    return shape(base) != shape(head)


def _touched(
    changes: Sequence[Change], label_changes: Sequence[LabelChange], *sides: Measured
) -> set[str]:
    """The categories that a change names, and the labels that they train as on either side."""
    named = {key for change in changes for key in (change.category, *change.involves) if key}
    named |= {change.category for change in label_changes}
    return named | {
        side.snapshot.label_map.label_of.get(key, key) for side in sides for key in named
    }
