"""How long `kpc lint` takes, beside yamllint on a large tree and a bare read of many rows.

    python benchmarks/lint.py REFERENCE_REPOSITORY SHOPIFY_TAXONOMY.txt

It needs yamllint in the same environment. Each figure is the median of five runs.
"""

import argparse
import json
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from harness import KPC, Run, bare_read, kpc, median, print_table, run, scratch_clone

RUNS = 5
Result = tuple[str, Run, str, str]


def cold_lint(repository: Path, *options: str) -> Run:
    shutil.rmtree(repository / ".kpc", ignore_errors=True)
    return kpc("lint", *options, cwd=repository)


def lint_after_edit(repository: Path, *options: str) -> Run:
    """Adds a category to the tree, which leaves the rows as they were."""
    file = min((repository / "taxonomy").rglob("*.yaml"))
    text = file.read_text(encoding="utf-8")
    file.write_text(f"{text}  - {{id: new-{len(text)}, name: New {len(text)}}}\n", encoding="utf-8")
    run(["git", "add", file], repository)
    return kpc("lint", *options, cwd=repository)


def large_tree(listing: Path) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "taxonomy").mkdir()
        kpc("import", "taxonomy", listing.resolve(), cwd=root)
        size = len(json.loads(kpc("tree", "--format", "json", cwd=root).stdout)["categories"])
        yamllint = [KPC.with_name("yamllint"), "-d", "relaxed", "taxonomy"]
        peer = median(run(yamllint, root) for _ in range(RUNS))
        yield f"yamllint -d relaxed, {size:,} categories", peer, "", ""
        run(["git", "init", "-q"], root)
        for case in ("not yet committed", "committed, so with a base"):
            cold = median(cold_lint(root) for _ in range(RUNS))
            ratio = f"{peer.seconds / cold.seconds:.1f} times as fast"
            yield f"cold lint of that tree, {case}", cold, ratio, "at least 4"
            author = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
            run(["git", "add", "."], root)
            run(["git", *author, "commit", "-qm", "Import the tree", "--allow-empty"], root)


def many_rows(reference: Path) -> Iterator[Result]:
    with scratch_clone(reference) as clone:
        bare = bare_read(clone)
        yield "bare read of the reference golden set", bare, "", ""
        for case, lint, options, target in (
            ("cold lint", cold_lint, (), "at most 6, under 2 GB"),
            ("lint after an edit to the tree", lint_after_edit, (), "at most 1"),
            ("the same with --staged", lint_after_edit, ("--staged",), ""),
        ):
            timed = median(lint(clone, *options) for _ in range(RUNS))
            yield case, timed, f"{timed.seconds / bare.seconds:.2f} times as long", target


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("shopify", type=Path)
    arguments = parser.parse_args()
    results = [*many_rows(arguments.repository), *large_tree(arguments.shopify)]
    print_table(
        ["Case", "Seconds", "Peak GB", "Against the yardstick", "Target"],
        [(case, timed.seconds, timed.gigabytes, *rest) for case, timed, *rest in results],
    )


if __name__ == "__main__":
    main()
