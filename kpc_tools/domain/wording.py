"""Small pieces of phrasing that messages share."""

import re
import shlex
from collections.abc import Iterable


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def first_few(items: Iterable[str], limit: int = 5) -> str:
    listed = list(items)
    rest = f" and {len(listed) - limit:,} more" if len(listed) > limit else ""
    return ", ".join(listed[:limit]) + rest


def quoted(items: Iterable[str], limit: int = 5) -> str:
    return first_few((f"'{item}'" for item in items), limit)


def shorten(text: str, limit: int = 60) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def is_text(text: str) -> bool:
    """False for a name or an argument in which Python stands in for bytes it could not decode."""
    return not re.search("[\ud800-\udfff]", text)


def shell_word(text: str) -> str:
    """`text` as one argument of a command that the user may paste."""
    return text if re.fullmatch(r"[\w./:-]+", text) else shlex.quote(text)
