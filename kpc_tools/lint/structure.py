"""Rules about the files and the shape of the tree."""

from collections.abc import Iterator

from kpc_tools.domain import soundness
from kpc_tools.domain.category import Category, Location, Role, name_key
from kpc_tools.domain.errors import did_you_mean
from kpc_tools.domain.problem import Problem, Severity
from kpc_tools.domain.wording import shell_word
from kpc_tools.lint.registry import RULES, Subject, rule


@rule("invalid-yaml", Severity.ERROR, is_fixed=True)
def invalid_yaml(subject: Subject) -> Iterator[Problem]:
    """A file is not valid YAML, repeats a key or still has conflict markers."""
    yield from subject.head.syntax_problems


@rule("invalid-field", Severity.ERROR, is_fixed=True)
def invalid_field(subject: Subject) -> Iterator[Problem]:
    """A key or a value is unknown, or a required one is missing."""
    yield from subject.head.field_problems
    settings, location = subject.head.settings, subject.head.settings_file.location
    for name, level in settings.rules.items():
        yield from _bad_rule_name(
            name, location.of(f"rules.{name}"), None, level is not Severity.ERROR
        )
    for category in subject.tree:
        for name in category.ignore:
            yield from _bad_rule_name(name, category.location.of("ignore"), category.id, True)
    for branch in settings.gates.branches if subject.is_complete else ():
        if branch not in subject.tree:
            ids = (category.id for category in subject.tree)
            yield Problem(
                f"the gate names '{branch}', which is no category's id",
                at=location.of("gates.branches"),
                hint=did_you_mean(branch, ids, otherwise="see the ids: kpc tree"),
                subject=branch,
            )


def _bad_rule_name(
    name: str, at: Location, category_id: str | None, lowers: bool
) -> Iterator[Problem]:
    if name not in RULES:
        hint = did_you_mean(name, RULES, otherwise="see the rules: kpc rule")
        yield Problem(f"there is no rule '{name}'", at, hint, category_id, name)
    elif lowers and RULES[name].is_fixed:
        message = f"'{name}' is always an error: kpc cannot interpret the files while it fires"
        yield Problem(message, at, "remove this line", category_id, name)


@rule("duplicate-id", Severity.ERROR, is_fixed=True)
def duplicate_id(subject: Subject) -> Iterator[Problem]:
    """Two entries have the same id."""
    return soundness.duplicate_ids(subject.tree)


@rule("duplicate-name", Severity.ERROR)
def duplicate_name(subject: Subject) -> Iterator[Problem]:
    """Two siblings that are not deleted have the same name."""
    for siblings in subject.tree.families():
        by_name: dict[str, Category] = {}
        for category in siblings:
            first = by_name.setdefault(name_key(category.name), category)
            if first is not category:
                yield Problem(
                    f"the siblings '{first.id}' ({first.location}) and '{category.id}' "
                    f"({category.location}) are both called '{category.name}'",
                    at=category.location.of("name"),
                    category=category.id,
                    hint=f"tell them apart: kpc rename {shell_word(category.id)} NAME",
                )


@rule("orphaned-child", Severity.ERROR, is_fixed=True)
def orphaned_child(subject: Subject) -> Iterator[Problem]:
    """A category's parent does not exist, or is deleted while the category is not."""
    tree = subject.tree
    for problem in soundness.orphans(tree):
        if subject.is_complete or tree[problem.category or ""].parent in tree:
            yield problem


@rule("cycle", Severity.ERROR, is_fixed=True)
def cycle(subject: Subject) -> Iterator[Problem]:
    """A category is its own ancestor."""
    return soundness.cycles(subject.tree)


@rule("multiple-others", Severity.ERROR, is_fixed=True)
def multiple_others(subject: Subject) -> Iterator[Problem]:
    """Two siblings that are not deleted have the role `other`."""
    return soundness.rival_others(subject.tree)


@rule("special-has-children", Severity.ERROR, is_fixed=True)
def special_has_children(subject: Subject) -> Iterator[Problem]:
    """An `other` or a `dump` has children that are not deleted."""
    return soundness.special_parents(subject.tree)


@rule("parent-without-other", Severity.WARNING)
def parent_without_other(subject: Subject) -> Iterator[Problem]:
    """A category has children, and no `other` among them."""
    for children in subject.tree.families() if subject.is_complete else ():
        parent = subject.tree.get(children[0].parent)
        if parent and not any(child.role is Role.OTHER for child in children):
            yield Problem(
                f"'{parent.id}' has no 'other' child for products that fit none of its children",
                at=parent.location,
                category=parent.id,
                hint=f"add one: kpc add {shell_word(parent.id + '-other')} "
                f"--name {shell_word(parent.name + ' (other)')} --parent {shell_word(parent.id)}",
            )
