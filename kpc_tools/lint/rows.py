"""Rules about the golden set."""

from collections.abc import Iterator

from kpc_tools.domain import limits
from kpc_tools.domain.category import Location
from kpc_tools.domain.errors import did_you_mean
from kpc_tools.domain.label_map import Reason
from kpc_tools.domain.problem import Problem, Severity
from kpc_tools.domain.row_summary import RowFaultKind, RowGroup
from kpc_tools.domain.wording import count, quoted, shell_word
from kpc_tools.lint.registry import Subject, rule

# Looking for a near id reads the whole tree, which a flood of unknown ids would repeat.
_SUGGESTED_IDS = 20
_WORDING = {
    RowFaultKind.UNREADABLE: ("{detail}", ""),
    RowFaultKind.EMPTY_ID: ("the id is empty", "give each row a barcode or any other key"),
    RowFaultKind.EMPTY_TEXT: ("the text is empty", "fill in the product's name, or remove the row"),
    RowFaultKind.EMPTY_CATEGORY: (
        "the category is empty",
        "fill it in, or keep unlabelled products outside the golden set",
    ),
    RowFaultKind.MANGLED_ID: (
        "a spreadsheet has turned the id into '{detail}', and its digits are lost",
        "restore the ids from git, and open the file with the id column as text",
    ),
    RowFaultKind.LONG_TEXT: (
        f"the text is longer than the limit of {limits.TEXT_CHARACTERS:,} characters",
        "shorten it, or look for an unclosed quote",
    ),
    RowFaultKind.REPEATED_ROW: (
        "the same id and text stand twice, as for the id '{detail}'",
        "drop the copies: kpc lint --fix",
    ),
    RowFaultKind.ID_IN_TWO_CATEGORIES: (
        "one id stands under each of {categories}, as '{detail}' does",
        "choose one category for it: kpc relabel --id ID --to CATEGORY",
    ),
    RowFaultKind.TEXT_IN_TWO_CATEGORIES: (
        "the same text stands under each of {categories}, as '{detail}' does",
        "choose one category, or add to the texts what tells the products apart",
    ),
}


def _about_rows(
    group: RowGroup, message: str, hint: str, category: str | None, subject: str = ""
) -> Problem:
    """One problem for a group of rows, at the first of them, naming the next few."""
    at = Location(*group.places[0])
    if group.rows > 1:
        places, current = [], at.path
        for path, line in group.places:
            places.append(str(line) if path == current else f"{path}:{line}")
            current = path
        more = ", …" if group.rows > len(places) else ""
        message += f" ({count(group.rows, 'row')}: lines {', '.join(places)}{more})"
    return Problem(message, at, hint, category, subject, group.rows)


def _faults(subject: Subject, *kinds: RowFaultKind) -> Iterator[Problem]:
    for fault in subject.head.summary.faults:
        if fault.kind in kinds:
            template, hint = _WORDING[fault.kind]
            message = template.format(detail=fault.detail, categories=quoted(fault.categories))
            # A category that ignores the rule silences the group whichever side of it it is on.
            known = filter(None, map(subject.tree.get, fault.categories))
            ignoring = [
                category.id for category in known if "conflicting-labels" in category.ignore
            ]
            category = next(iter(ignoring + fault.categories), None)
            about = fault.categories or [fault.places[0][0], "" if fault.hint == "" else message]
            identity = " ".join([fault.kind, *about])
            yield _about_rows(fault, message, fault.hint or hint, category, identity)


@rule("invalid-row", Severity.ERROR, is_fixed=True)
def invalid_row(subject: Subject) -> Iterator[Problem]:
    """A row is unreadable or ragged, has an empty cell, or has an id that a spreadsheet mangled."""
    return _faults(
        subject,
        RowFaultKind.UNREADABLE,
        RowFaultKind.EMPTY_ID,
        RowFaultKind.EMPTY_TEXT,
        RowFaultKind.EMPTY_CATEGORY,
        RowFaultKind.MANGLED_ID,
        RowFaultKind.LONG_TEXT,
    )


@rule("unknown-category", Severity.ERROR)
def unknown_category(subject: Subject) -> Iterator[Problem]:
    """Rows point at an id that no category has."""
    groups = subject.head.summary.categories if subject.is_complete else {}
    for number, key in enumerate(key for key in groups if key not in subject.tree):
        hint = f"add the category, or: kpc relabel --from {shell_word(key)} --to CATEGORY"
        if number < _SUGGESTED_IDS:
            hint = did_you_mean(key.lower(), (entry.id for entry in subject.tree), otherwise=hint)
        yield _about_rows(groups[key], f"no category has the id '{key}'", hint, key)


@rule("deleted-has-rows", Severity.ERROR)
def deleted_has_rows(subject: Subject) -> Iterator[Problem]:
    """Rows point at a deleted category."""
    for key, group in subject.head.summary.categories.items():
        if key in subject.tree and subject.tree[key].is_deleted:
            hint = f"move them: kpc relabel --from {shell_word(key)} --to CATEGORY"
            if successor := subject.tree.exact_successor(key):
                hint = f"move them to '{successor}': kpc lint --fix"
            yield _about_rows(group, f"'{key}' is deleted but still has rows", hint, key)


@rule("duplicate-row", Severity.ERROR)
def duplicate_row(subject: Subject) -> Iterator[Problem]:
    """The same id and text stand twice, or one id stands under two categories."""
    return _faults(subject, RowFaultKind.REPEATED_ROW, RowFaultKind.ID_IN_TWO_CATEGORIES)


@rule("conflicting-labels", Severity.WARNING)
def conflicting_labels(subject: Subject) -> Iterator[Problem]:
    """The same text, in any letter case, stands under different categories."""
    return _faults(subject, RowFaultKind.TEXT_IN_TWO_CATEGORIES)


@rule("rows-on-parent", Severity.WARNING)
def rows_on_parent(subject: Subject) -> Iterator[Problem]:
    """A category's own rows are set aside, because categories under it are trained."""
    for key in subject.label_map.with_reason(Reason.HAS_DESCENDANTS) if subject.label_map else ():
        yield _about_rows(
            subject.head.summary.categories[key],
            f"rows on '{key}' are not trained on, since they may belong to one of its children",
            "queue them for labelling: kpc suggest --output queue.csv",
            key,
        )


@rule("rare-category", Severity.WARNING)
def rare_category(subject: Subject) -> Iterator[Problem]:
    """A category has fewer than `min_rows` rows, so they are set aside."""
    for key in subject.label_map.with_reason(Reason.RARE) if subject.label_map else ():
        group = subject.head.summary.categories[key]
        yield Problem(
            f"'{key}' has {count(group.rows - group.model_rows, 'row')} labelled by people, and "
            f"needs {subject.head.settings.min_rows} to be trained on",
            at=subject.tree[key].location,
            category=key,
            hint=f"find more: kpc suggest POOL --for {shell_word(key)} --output queue.csv",
        )


@rule("bad-barcode", Severity.OFF)
def bad_barcode(subject: Subject) -> Iterator[Problem]:
    """An id is not a GTIN of 8, 12, 13 or 14 digits with the right check digit."""
    import polars as pl

    from kpc_tools.storage.summarise import row_groups

    number = pl.col("id").cast(pl.Int64, strict=False)
    weighted = (number // 10**place % 10 * (3 if place % 2 else 1) for place in range(14))
    has_shape = pl.col("id").str.contains(r"^(?:[0-9]{8}|[0-9]{12,14})$")
    bad = subject.head.rows.filter(~(has_shape & (pl.sum_horizontal(weighted) % 10 == 0)))
    groups = row_groups(bad, "category", pl.col("id").first())
    for key, rows, paths, lines, example in groups.iter_rows():
        yield _about_rows(
            RowGroup(rows=rows, places=list(zip(paths, lines, strict=True))),
            f"the id '{example}' is not a valid barcode",
            "look for a mistyped digit or a lost leading zero",
            key,
        )
