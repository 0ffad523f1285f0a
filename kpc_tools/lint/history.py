"""Rules that compare head with the base."""

from collections.abc import Iterator

from kpc_tools.domain.category import Category, Location, Status
from kpc_tools.domain.label_map import Reason
from kpc_tools.domain.problem import Problem, Severity
from kpc_tools.domain.wording import count, shell_word
from kpc_tools.lint.registry import Subject, rule


def _in_both(subject: Subject) -> Iterator[tuple[Category, Category]]:
    for old in subject.base.tree if subject.base else ():
        if new := subject.tree.get(old.id):
            yield old, new


@rule("archive-before-delete", Severity.ERROR, reads_base=True)
def archive_before_delete(subject: Subject) -> Iterator[Problem]:
    """A category that is active in the base is deleted now."""
    for old, new in _in_both(subject):
        if old.status is Status.ACTIVE and new.is_deleted:
            yield Problem(
                f"'{new.id}' went from active straight to deleted",
                at=new.location.of("status"),
                category=new.id,
                hint="set 'status: archived' now, and delete it in a later change",
            )


@rule("removed-category", Severity.ERROR, reads_base=True)
def removed_category(subject: Subject) -> Iterator[Problem]:
    """A category of the base is gone from the files."""
    for old in subject.base.tree if subject.base and subject.is_complete else ():
        if old.id not in subject.tree:
            retire = f", then retire it: kpc archive {shell_word(old.id)}"
            yield Problem(
                f"'{old.id}' ({old.name}) is in the base but gone from the files",
                at=Location(old.location.path, old.location.line),
                category=old.id,
                hint="ids are permanent: put the entry back" + ("" if old.is_retired else retire),
            )


@rule("revived-category", Severity.ERROR, reads_base=True)
def revived_category(subject: Subject) -> Iterator[Problem]:
    """A category that is deleted in the base has another status now."""
    for old, new in _in_both(subject):
        if old.is_deleted and not new.is_deleted:
            yield Problem(
                f"'{new.id}' is deleted in the base but {new.status} now",
                at=new.location.of("status"),
                category=new.id,
                hint="add a category with a new id; for a revert, use 'waive' in kpc.yaml",
            )


@rule("rows-lost", Severity.ERROR, reads_base=True)
def rows_lost(subject: Subject) -> Iterator[Problem]:
    """Rows that the base trained on are now set aside as `has-descendants`."""
    base, label_map = subject.base, subject.label_map
    if not base or not label_map:
        return
    for key in label_map.with_reason(Reason.HAS_DESCENDANTS):
        if not base.obstacle and key in base.label_map.label_of and base.summary.rows_of(key):
            rows = label_map.categories[key].rows
            yield Problem(
                f"the base trained on '{key}', whose {count(rows, 'row')} would now be set aside "
                "because a category under it is trained",
                at=subject.tree[key].location,
                category=key,
                hint="keep its children planned until the rows are moved down: "
                f"kpc relabel --from {shell_word(key)} --to CHILD",
                rows=rows,
            )
