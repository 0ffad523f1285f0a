"""The rule reference, read from the rules' docstrings.

A docstring's first paragraph says what the rule finds, and the next ones why it matters. Then come
indented examples under titles such as `Before:`. An example starts with entries of the tree, if it
has any; a line `# PATH` starts another file. It shows only the files that differ from the last one.
"""

import inspect
import re
from dataclasses import dataclass
from textwrap import dedent, indent

from kpc_tools.domain.errors import KpcError, did_you_mean
from kpc_tools.lint.engine import RULES
from kpc_tools.lint.registry import Rule

EXAMPLE_TREE_FILE = "taxonomy/food.yaml"


@dataclass(frozen=True)
class Explanation:
    rule: Rule
    what: str
    why: str
    examples: dict[str, dict[str, str]]
    """Title to path to content."""

    def as_json(self) -> dict[str, object]:
        return {
            "rule": self.rule.name,
            "level": self.rule.severity,
            "reads_base": self.rule.reads_base,
            "mandatory": self.rule.is_mandatory,
            "has_fix": self.rule.has_fix,
            "what": self.what,
            "why": self.why,
            "examples": self.examples,
        }


def explain(name: str) -> Explanation:
    if name not in RULES:
        hint = did_you_mean(name.lower(), RULES, otherwise="see the rules: kpc rule")
        raise KpcError(f"there is no rule '{name}'", hint=hint)
    prose, *titled = re.split(r"\n\n([\w ]+):\n", inspect.getdoc(RULES[name].check) or "")
    what, _, why = prose.partition("\n\n")
    examples = dict(zip(titled[::2], map(_files, titled[1::2]), strict=True))
    return Explanation(RULES[name], what, " ".join(why.split()), examples)


def explain_all() -> list[Explanation]:
    """Errors first, then warnings, then the rules that are off."""
    levels = ["error", "warning", "off"]
    names = sorted(RULES, key=lambda name: (levels.index(RULES[name].severity), name))
    return [explain(name) for name in names]


def _files(example: str) -> dict[str, str]:
    entries, *named = re.split(r"^# (\S+)\n", dedent(example) + "\n", flags=re.MULTILINE)
    tree = {EXAMPLE_TREE_FILE: "categories:\n" + indent(entries, "  ")} if entries else {}
    return tree | dict(zip(named[::2], named[1::2], strict=True))
