"""The finest level at which two label maps can be compared."""

from collections import defaultdict
from dataclasses import dataclass

from kpc_tools.domain.label_map import LabelMap
from kpc_tools.domain.tree import Tree


@dataclass(frozen=True)
class Levels:
    """Each side's labels, mapped to the category of head's tree at which they are judged."""

    of_base: dict[str, str]
    """Lacks the labels that head has dropped."""
    of_head: dict[str, str]


def common_levels(base: LabelMap, head: LabelMap, head_tree: Tree) -> Levels:
    """Labels that share a category's rows are judged together: the parts of a split or a merge."""
    heirs: dict[str, set[str]] = defaultdict(set)
    for category, label in base.label_of.items():
        heirs[label] |= _heirs(category, base, head, head_tree)

    group_of = {label: frozenset([label]) for label in head.labels}
    for labels in heirs.values():
        joined = frozenset().union(*(group_of[label] for label in labels))
        group_of.update(dict.fromkeys(joined, joined))
    forebears: dict[frozenset[str], list[str]] = defaultdict(list)
    for label, labels in heirs.items():
        if labels:
            forebears[group_of[min(labels)]].append(label)

    level_of = {
        group: _level(group, forebears.get(group, []), head_tree) for group in group_of.values()
    }
    return Levels(
        {label: level_of[group] for group, labels in forebears.items() for label in labels},
        {label: level_of[group] for label, group in group_of.items()},
    )


def _heirs(category: str, base: LabelMap, head: LabelMap, tree: Tree) -> set[str]:
    """The labels of head that have taken over a category that the base trained on."""
    if category in head.label_of:
        return {head.label_of[category]}
    heirs = set()
    for successor in tree.successors(category):
        if successor in head.label_of:
            heirs.add(head.label_of[successor])
        # A descendant that the base already trained on is no part of a split, only a neighbour.
        below = (child.id for child in tree.descendants(successor) if child.id not in base.label_of)
        heirs.update(head.label_of[key] for key in below if key in head.label_of)
    return heirs


def _level(group: frozenset[str], forebears: list[str], tree: Tree) -> str:
    # A label that gave birth to others, as `other` does to a planned sibling, stands for them all.
    if len(forebears) == 1 and forebears[0] in group:
        return forebears[0]
    return tree.common_ancestor(group) or min(group)
