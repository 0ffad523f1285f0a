import unicodedata

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kpc_tools.classifier.keys import folds_of, text_keys
from kpc_tools.domain.folds import FOLD_COUNT


def keys(*texts):
    return text_keys(pl.Series(texts, dtype=pl.String)).tolist()


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Kefir 1l", "KEFIR 0.5L #2", True),
        ("Кефир 1л", "КЕФИР №2 «0,5 л»", True),
        ("Café crème", "CAFE\u0301 CRE\u0300ME", True),
        ("Straße", "STRASSE", True),
        ("牛奶 250", "牛奶，５００", True),
        ("Kefir", "Kefirs", False),
        ("ab", "ba", False),
        ("दिल", "दाल", False),
        ("123", "456", False),
        ("🍎", "🍌", False),
        ("", None, True),
    ],
)
def test_which_texts_share_a_key(one, other, same):
    assert (len(set(keys(one, other))) == 1) == same


def test_keys_never_change():
    assert keys("Kefir 1l", "Молоко", "123") == [
        14054188719275313754,
        9336083969874880735,
        1814453973017151557,
    ]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(), max_size=5))
def test_a_key_depends_on_neither_composition_nor_neighbours(texts):
    assert keys(*texts) == [keys(unicodedata.normalize("NFD", text))[0] for text in texts]


def test_folds_are_even(catalogue):
    counts = np.bincount(folds_of(text_keys(catalogue(40_000)["text"])))
    assert counts == pytest.approx([4_000] * FOLD_COUNT, rel=0.06)
