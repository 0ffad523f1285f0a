"""Changes by meaning, in words."""

from collections.abc import Sequence

from kpc_tools.domain.diff import Change, ChangeKind
from kpc_tools.domain.tree import Tree
from kpc_tools.render.report import Code, Inline, Literal, Span, Table


def category_spans(category_id: str | None, *trees: Tree) -> tuple[Span, ...]:
    """The path of names from the first tree that has the category, then its id."""
    if category_id is None:
        return ("the top level",)
    tree = next((tree for tree in trees if category_id in tree), None)
    return (
        (Literal(tree.path(category_id)), " ", Code(category_id)) if tree else (Code(category_id),)
    )


def changes_table(changes: Sequence[Change], head: Tree, base: Tree) -> Table:
    rows = [
        (
            change.kind.value,
            category_spans(change.category, head, base) if change.category is not None else "",
            _detail(change, head, base),
            f"{change.rows:,}" if change.category is not None else "",
        )
        for change in sorted(changes, key=lambda change: -change.rows)
    ]
    return Table(["Change", "Category", "Detail", ">Rows"], rows)


def _detail(change: Change, head: Tree, base: Tree) -> Inline:
    before, after = Literal(change.before or "none"), Literal(change.after or "none")
    match change.kind:
        case ChangeKind.ADDED:
            return ("as ", after)
        case ChangeKind.REMOVED:
            return ("was ", before)
        case ChangeKind.MOVED:
            return ("from ", *category_spans(change.before, base))
        case ChangeKind.RELABELLED:
            return ("to ", *category_spans(change.after, head))
        case ChangeKind.DESCRIBED:
            return Code(change.field or "")
        case ChangeKind.SETTING:
            return (Code(change.field or ""), " ", before, " → ", after)
        case ChangeKind.ROWS_ADDED | ChangeKind.ROWS_REMOVED:
            return ""
        case _:
            return (before, " → ", after)
