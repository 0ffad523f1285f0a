import random
import string

import polars as pl
import pytest


@pytest.fixture(scope="session")
def catalogue():
    """Makes rows whose words mostly, but not always, belong to their label."""

    def make(count, label_count=12, seed=0):
        spelling = random.Random(0)
        words = [
            ["".join(spelling.choices(string.ascii_lowercase, k=7)) for _ in range(30)]
            for _ in range(label_count)
        ]
        rng = random.Random(seed)
        rows = []
        for _ in range(count):
            label = rng.randrange(label_count)
            chosen = [*rng.choices(words[label], k=2), rng.choice(rng.choice(words))]
            rng.shuffle(chosen)
            rows.append((" ".join(chosen) + f" {rng.randrange(999)}g", f"c{label:02}"))
        return pl.DataFrame(rows, schema=["text", "label"], orient="row")

    return make
