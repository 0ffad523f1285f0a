"""Models that a release saved. They are never regenerated: a new format adds a folder."""

from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from kpc_tools import load_model


@pytest.mark.parametrize(
    "folder", sorted(Path(__file__).parent.glob("model-*")), ids=lambda p: p.name
)
def test_a_stored_model_predicts_as_it_did(folder):
    expected = pl.read_csv(folder / "expected.csv")
    found = load_model(folder).predict(expected["text"], top=2)
    assert_frame_equal(found, expected.drop("text"), check_dtypes=False, abs_tol=2e-4)
