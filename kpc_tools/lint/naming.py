"""Rules about names."""

import re
from collections.abc import Iterator

from kpc_tools.domain.category import MARKER_WORDS, Role
from kpc_tools.domain.problem import Problem, Severity
from kpc_tools.domain.wording import shell_word
from kpc_tools.lint.registry import Subject, rule

_WORD = re.compile(r"[^\W\d_]+")
_LATIN = "aceopxyABCEHKMOPTX"
_CYRILLIC = "асеорхуАВСЕНКМОРТХ"
_SCRIPTS = (
    (re.compile("[a-zA-Z]+"), str.maketrans(_CYRILLIC, _LATIN)),
    (re.compile("[\u0400-\u04ff]+"), str.maketrans(_LATIN, _CYRILLIC)),
)
_SCRIPT_CHANGE = re.compile("[a-zA-Z][\u0400-\u04ff]|[\u0400-\u04ff][a-zA-Z]")
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")


def _spellings(word: str) -> list[str]:
    """The word in each single script that swapping look-alike letters can bring it to."""
    swapped = ((letters, word.translate(swaps)) for letters, swaps in _SCRIPTS)
    spellings = [spelling for letters, spelling in swapped if letters.fullmatch(spelling)]
    return [word] if word in spellings or not spellings else spellings


def tidied(name: str) -> str:
    """The name without stray white space, and with look-alikes swapped where that is certain."""

    def in_one_script(word: re.Match[str]) -> str:
        spellings = _spellings(word[0])
        return spellings[0] if len(spellings) == 1 else word[0]

    spaced = " ".join(_INVISIBLE.sub("", name).split())
    return _WORD.sub(in_one_script, spaced) if _SCRIPT_CHANGE.search(spaced) else spaced


@rule("untidy-name", Severity.WARNING, has_fix=True)
def untidy_name(subject: Subject) -> Iterator[Problem]:
    """A name has stray white space, or mixes Latin and Cyrillic look-alikes within a word.

    It looks right, but no search finds it and it can hide a duplicate. `--fix` tidies the name
    where only one spelling is possible.

    Before:
        - {id: milk, name: "Whole  milk "}

    After:
        - {id: milk, name: Whole milk}
    """
    for category in subject.tree:
        name = category.name
        words = _WORD.findall(name) if _SCRIPT_CHANGE.search(name) else []
        mixed = [word for word in words if _spellings(word) != [word]]
        if mixed or tidied(name) != name:
            fault = (
                f"mixes Latin and Cyrillic in '{mixed[0]}'" if mixed else "has stray white space"
            )
            retype = f"type it again: kpc rename {shell_word(category.id)} NAME"
            yield Problem(
                f"the name '{name}' of '{category.id}' {fault}",
                at=category.location.of("name"),
                category=category.id,
                hint=retype if tidied(name) == name else "tidy it: kpc lint --fix",
                subject=name,
            )


@rule("possible-role", Severity.WARNING)
def possible_role(subject: Subject) -> Iterator[Problem]:
    """A marker word such as "other" or "dump" stands inside a name, and no role is declared.

    The role follows from a name only when the word is the whole name or its closing parenthesis.
    Anywhere else kpc takes the category for a regular one, which may not be what was meant.

    Before:
        - {id: rest, name: Other dairy}

    After:
        - {id: rest, name: Other dairy, role: other}
    """
    for category in subject.tree:
        if category.declared_role or category.is_deleted:
            continue
        markers = [word for word in _WORD.findall(category.name.casefold()) if word in MARKER_WORDS]
        if markers and category.role is Role.REGULAR:
            yield Problem(
                f"the name '{category.name}' has the word '{markers[0]}', but '{category.id}' "
                "counts as a regular category",
                at=category.location.of("name"),
                category=category.id,
                hint=f"say which it is: kpc set {shell_word(category.id)} "
                f"--role {MARKER_WORDS[markers[0]]} (or regular)",
            )
