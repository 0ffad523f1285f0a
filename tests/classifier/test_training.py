import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kpc_tools.classifier.kinds import train_classifier
from kpc_tools.domain.errors import KpcError


def predictions(model, texts, allowed=None):
    return np.array(model.labels)[model.rank(texts, allowed=allowed).labels[:, 0]]


def test_thread_count_changes_no_byte(catalogue, monkeypatch, tmp_path):
    rows = catalogue(50_000, label_count=41)
    saved = []
    for threads in "1", "3":
        monkeypatch.setenv("NUMBA_NUM_THREADS", threads)
        train_classifier("builtin", *rows).save(tmp_path / threads)
        saved.append({path.name: path.read_bytes() for path in (tmp_path / threads).iterdir()})
    assert saved[0] == saved[1]


@pytest.mark.parametrize("removed", [pl.int_range(pl.len()) == 7, pl.col("label") == "c03"])
def test_removing_rows_leaves_other_predictions_alone(catalogue, removed):
    rows, unseen = catalogue(4_000), catalogue(3_000, seed=1).filter(pl.col("label") != "c03")
    full = train_classifier("builtin", *rows)
    reduced = train_classifier("builtin", *rows.filter(~removed))
    before = predictions(full, unseen["text"], np.isin(full.labels, reduced.labels))
    assert np.mean(before == unseen["label"].to_numpy()) > 0.95
    assert np.mean(before != predictions(reduced, unseen["text"])) < 0.01


def test_the_majority_of_conflicting_repeats_wins():
    texts = pl.Series(["oat milk"] * 1_000 + ["green tea"])
    model = train_classifier("builtin", texts, pl.Series(["a"] * 100 + ["b"] * 900 + ["c"]))
    assert predictions(model, texts[-2:]).tolist() == ["b", "c"]


def test_renaming_labels_changes_no_probability(catalogue):
    rows = catalogue(500)
    one = train_classifier("builtin", *rows)
    other = train_classifier("builtin", rows["text"], rows["label"].replace("c00", "z"))
    expected = np.roll(one.probabilities(rows["text"]), -1, axis=1)
    assert np.array_equal(other.probabilities(rows["text"]), expected)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.text(), st.sampled_from("abc")), min_size=1, max_size=8))
def test_any_text_gets_probabilities(rows):
    texts, labels = map(pl.Series, zip(*rows, strict=True))
    matrix = train_classifier("builtin", texts, labels).probabilities(texts)
    assert matrix.sum(axis=1) == pytest.approx(1)


def test_the_way_a_size_is_written_counts_together_with_the_product():
    # Neither the word nor the shape decides alone, and no number is seen twice.
    def rows(numbers):
        shapes = "{0} {1}-{1}", "{0} ({1})"
        return pl.DataFrame(
            [
                (shape.format(word, number), "ab"[(word == "bolt") == ("-" in shape)])
                for word in ("bolt", "cable")
                for shape in shapes
                for number in numbers
            ],
            schema=["text", "label"],
            orient="row",
        )

    model, unseen = train_classifier("builtin", *rows(range(100, 200))), rows(range(500, 510))
    assert predictions(model, unseen["text"]).tolist() == unseen["label"].to_list()


def test_tfidf_refuses_more_text_than_it_can_hold():
    texts = pl.repeat("milk " * 200, 50_001, eager=True)
    with pytest.raises(KpcError, match="50,001,000 characters"):
        train_classifier("tfidf-logistic", texts, pl.repeat("a", len(texts), eager=True))
