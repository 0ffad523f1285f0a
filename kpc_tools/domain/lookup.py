"""Finding the category that a person means."""

import unicodedata
from collections import defaultdict

from kpc_tools.domain.category import Category, name_key
from kpc_tools.domain.errors import KpcError, did_you_mean
from kpc_tools.domain.tree import Tree
from kpc_tools.domain.wording import first_few


def _path_key(path: str) -> tuple[str, ...]:
    return tuple(name_key(part) for part in path.split(">"))


class CategoryFinder:
    """Takes an id, or else a name or the end of a path (`Dairy > Kefir`) in any letter case."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._by_last_name: dict[str, list[Category]] = defaultdict(list)
        for category in tree:
            self._by_last_name[_path_key(category.name)[-1]].append(category)

    def matches(self, typed: str) -> list[Category]:
        typed = unicodedata.normalize("NFC", typed.strip())
        if exact := self.tree.get(typed):
            return [exact]
        wanted = _path_key(typed)
        named = self._by_last_name.get(wanted[-1], [])
        paths = [(category, _path_key(self.tree.path(category.id))) for category in named]
        ending = [(category, path) for category, path in paths if path[-len(wanted) :] == wanted]
        ending = [pair for pair in ending if not pair[0].is_deleted] or ending
        # A bare name that two categories share stays ambiguous even if one is at the top.
        whole = [pair for pair in ending if pair[1] == wanted and len(wanted) > 1]
        return [category for category, _ in whole or ending]

    def find(self, typed: str) -> Category:
        found = self.matches(typed)
        if len(found) == 1:
            return found[0]
        if found:
            choices = first_few(f"{match.id} ({self.tree.path(match.id)})" for match in found)
            raise KpcError(f"'{typed}' could mean {choices}", hint="name it by its id")
        known = {word for category in self.tree for word in (category.id, category.name)}
        hint = did_you_mean(typed, known, otherwise="see what exists: kpc tree")
        raise KpcError(f"no category has the id, name or path '{typed}'", hint=hint)
