"""Where `replaced_by` leads, worked out for all categories in one pass."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

Links = Mapping[str, Sequence[str]]


class Succession:
    def __init__(self, links: Links) -> None:
        """`links` has the successors of each retired category that names any."""
        self._ends: dict[str, Sequence[str]] = {}
        self.looping: set[str] = set()
        """The ids that lead back to themselves."""
        for group in _groups(links):
            named = dict.fromkeys(successor for key in group for successor in links[key])
            if group[0] in named:
                self.looping.update(group)
            members = set(group)
            onward = [self.ends(key) for key in named if key not in members]
            # A chain shares one list of ends, however long it is.
            ends = onward[0] if len(onward) == 1 else _joined(onward)
            self._ends.update(dict.fromkeys(group, ends))

    def ends(self, category_id: str) -> Sequence[str]:
        """The ids that name no further successor; the id itself if it is one."""
        return self._ends.get(category_id, (category_id,))


def _joined(lists: Iterable[Sequence[str]]) -> Sequence[str]:
    return tuple(dict.fromkeys(key for keys in lists for key in keys))


def _groups(links: Links) -> Iterator[list[str]]:
    """Each loop, and each id outside one, after all that it leads to (Kosaraju's algorithm)."""
    predecessors: dict[str, list[str]] = {key: [] for key in links}
    for key, successors in links.items():
        for successor in filter(links.__contains__, successors):
            predecessors[successor].append(key)
    seen: set[str] = set()
    order = [key for start in links for key in _reached(start, predecessors, seen)]
    seen.clear()
    return filter(None, (list(_reached(start, links, seen)) for start in reversed(order)))


def _reached(start: str, links: Links, seen: set[str]) -> Iterator[str]:
    """The unseen keys of `links` that `start` leads to, each after those that it leads to."""
    if start in seen:
        return
    seen.add(start)
    trail = [(start, iter(links[start]))]
    while trail:
        key = next((key for key in trail[-1][1] if key in links and key not in seen), None)
        if key is None:
            yield trail.pop()[0]
        else:
            seen.add(key)
            trail.append((key, iter(links[key])))
