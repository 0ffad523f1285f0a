"""Rules about how the rows fall on the tree."""

from collections.abc import Iterator

from kpc_tools.domain.errors import did_you_mean
from kpc_tools.domain.label_map import Reason
from kpc_tools.domain.lookup import CategoryFinder
from kpc_tools.domain.problem import Problem, Severity
from kpc_tools.domain.tree import Tree
from kpc_tools.domain.wording import count, shell_word, shorten
from kpc_tools.lint.registry import Subject, rule
from kpc_tools.lint.row_groups import about_rows

# Looking for a near id reads the whole tree, which a flood of unknown ids would repeat.
_SUGGESTED_IDS = 20


@rule("unknown-category", Severity.ERROR)
def unknown_category(subject: Subject) -> Iterator[Problem]:
    """Rows point at an id that no category has.

    They cannot be trained on or scored. The `category` column takes ids, not names.

    Before:
        - {id: milk, name: Whole milk}
        # goldenset/rows.csv
        id,text,category
        1,Milk 1l,Whole milk

    After:
        # goldenset/rows.csv
        id,text,category
        1,Milk 1l,milk
    """
    groups = subject.head.summary.categories if subject.is_complete else {}
    for number, key in enumerate(key for key in groups if key not in subject.tree):
        relabel = f"kpc relabel --from {shell_word(key)} --to"
        hint = f"add the category, or: {relabel} CATEGORY"
        if number < _SUGGESTED_IDS:
            hint = _nearest(key, subject.tree, relabel) or hint
        yield about_rows(groups[key], f"no category has the id '{shorten(key)}'", hint, key)


def _nearest(key: str, tree: Tree, relabel: str) -> str:
    named = CategoryFinder(tree).matches(key)
    if len(named) == 1:
        return f"that is a name, and the column takes ids: {relabel} {shell_word(named[0].id)}"
    ids = (category.id for category in tree if not category.is_deleted)
    question = did_you_mean(key.lower(), ids, otherwise="")
    return question and f"{question} Then: {relabel} CATEGORY"


@rule("deleted-has-rows", Severity.ERROR, has_fix=True)
def deleted_has_rows(subject: Subject) -> Iterator[Problem]:
    """Rows point at a deleted category.

    They are never trained on, so the work of labelling them is lost. `--fix` moves them where
    `replaced_by` names exactly one successor.

    Before:
        - {id: milk, name: Milk}
        - {id: uht, name: UHT milk, status: deleted, replaced_by: milk}
        # goldenset/rows.csv
        id,text,category
        1,UHT milk 1l,uht

    After:
        # goldenset/rows.csv
        id,text,category
        1,UHT milk 1l,milk
    """
    for key, group in subject.head.summary.categories.items():
        if key in subject.tree and subject.tree[key].is_deleted:
            hint = f"move them: kpc relabel --from {shell_word(key)} --to CATEGORY"
            if successor := subject.tree.exact_successor(key):
                hint = f"move them to '{successor}': kpc lint --fix"
            yield about_rows(group, f"'{key}' is deleted but still has rows", hint, key)


@rule("rows-on-parent", Severity.WARNING)
def rows_on_parent(subject: Subject) -> Iterator[Problem]:
    """A category's own rows are set aside, because a category under it is trained.

    They may belong to any of its children, so they can train neither as the parent nor as its
    `other`.

    Before:
        - {id: tea, name: Tea}
        - {id: green, name: Green tea, parent: tea}
        - {id: tea-other, name: Tea (other), parent: tea}
        # goldenset/rows.csv
        id,text,category
        1,Assam 100g,tea
        2,Sencha 50g,green
        # kpc.yaml
        min_rows: 1

    After:
        # goldenset/rows.csv
        id,text,category
        1,Assam 100g,tea-other
        2,Sencha 50g,green
    """
    for key in subject.label_map.with_reason(Reason.HAS_DESCENDANTS) if subject.label_map else ():
        yield about_rows(
            subject.head.summary.categories[key],
            f"rows on '{key}' are not trained on, since they may belong to one of its children",
            "queue them for labelling: kpc suggest --output queue.csv",
            key,
        )


@rule("rare-category", Severity.WARNING)
def rare_category(subject: Subject) -> Iterator[Problem]:
    """A category has some rows but fewer than `min_rows`, so they are set aside.

    The model will never predict it. Rows that the model labelled itself do not count.

    Before:
        - {id: kefir, name: Kefir}
        # goldenset/rows.csv
        id,text,category
        1,Kefir 1l,kefir
        # kpc.yaml
        min_rows: 2

    After:
        # goldenset/rows.csv
        id,text,category
        1,Kefir 1l,kefir
        2,Biokefir 450g,kefir
    """
    for key in subject.label_map.with_reason(Reason.RARE) if subject.label_map else ():
        group = subject.head.summary.categories[key]
        yield Problem(
            f"'{key}' has {count(group.rows - group.model_rows, 'row')} labelled by people, and "
            f"needs {subject.head.settings.min_rows} to be trained on",
            at=subject.tree[key].location,
            category=key,
            hint=f"find more: kpc suggest POOL --for {shell_word(key)} --output queue.csv",
        )
