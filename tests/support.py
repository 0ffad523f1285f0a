"""Temporary taxonomy repositories, driven as a user would drive them."""

import csv
import io
import json
import random
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

from click.testing import CliRunner

from kpc_tools.cli.main import kpc
from kpc_tools.storage.repository import Repository

CHECKOUT = Path(__file__).parents[1]
KPC = [sys.executable, "-m", "kpc_tools"]

SHOP_TREE = """\
categories:
  - id: dairy
    name: Dairy
  - id: milk
    name: Milk
    parent: dairy
  - id: cheese
    name: Cheese
    parent: dairy
  - id: dairy-other
    name: Dairy (other)
    parent: dairy
  - id: drinks
    name: Drinks
  - id: tea
    name: Tea
    parent: drinks
  - id: juice
    name: Juice
    parent: drinks
  - id: drinks-other
    name: Drinks (other)
    parent: drinks
  - id: junk
    name: Junk (dump)
"""
SHOP_WORDS = {
    "milk": ["milk", "молоко", "skimmed", "pasteurised"],
    "cheese": ["cheese", "сыр", "cheddar", "gouda"],
    "dairy-other": ["butter", "сметана", "cream", "ghee"],
    "tea": ["tea", "чай", "oolong", "sencha"],
    "juice": ["juice", "сок", "nectar", "squeezed"],
    "drinks-other": ["cola", "квас", "lemonade", "tonic"],
}


def product_rows(words=None, rows_each=150, seed=0):
    """(id, text, category) with two telling words and an invented brand a row."""
    chance = random.Random(seed)
    rows = []
    for category, telling in (words or SHOP_WORDS).items():
        for _ in range(rows_each):
            brand = "".join(chance.choices("bdfgklmnprstvz", k=5))
            text = f"{brand} {' '.join(chance.sample(telling, 2))} {chance.randint(1, 900)}g"
            rows.append((f"{seed:03}{len(rows):07}", text, category))
    return rows


def csv_text(rows, header=("id", "text", "category")):
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows([header, *rows])
    return buffer.getvalue()


class Project:
    def __init__(self, root):
        self.root = root
        (root / "taxonomy").mkdir(parents=True, exist_ok=True)

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return self

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def replace(self, old, new, path="taxonomy/tree.yaml"):
        assert old in self.read(path)
        return self.write(path, self.read(path).replace(old, new).encode())

    def tree(self, *entries):
        """Writes the tree from flow entries such as `id: milk, name: Milk`."""
        lines = "".join(f"  - {{{entry}}}\n" for entry in entries)
        return self.write("taxonomy/tree.yaml", f"categories:\n{lines}")

    def rows(self, rows, path="goldenset/rows.csv", **options):
        return self.write(path, csv_text(rows, **options).encode())

    def stock(self):
        return self.write("taxonomy/tree.yaml", SHOP_TREE).rows(product_rows())

    def git(self, *arguments):
        command = ["git", *map(str, arguments)]
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def commit(self, message="Change the taxonomy"):
        if not any((folder / ".git").exists() for folder in (self.root, self.root.parent)):
            self.git("init", "-qb", "main")
        self.git("add", "-A")
        self.git("commit", "-qm", message, "--allow-empty")
        return self

    def kpc(self, *arguments, status=0, **options):
        """Runs kpc in this process and checks its exit status."""
        result = CliRunner().invoke(kpc, ["-C", str(self.root), *map(str, arguments)], **options)
        assert "Traceback" not in result.output, result.output
        assert status is None or result.exit_code == status, result.output
        return result

    def json(self, *arguments, status=0):
        return json.loads(self.kpc(*arguments, "--format", "json", status=status).stdout)

    def head(self):
        return Repository(self.root).head()
