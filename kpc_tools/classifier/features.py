"""Turn texts into hashed features.

A feature is 64 bits: a 48-bit hash, then a byte of evidence (how many letters of the text it
vouches for when the model knows it), then a byte for its kind.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kpc_tools.classifier.characters import (
    CLASS_SHIFT,
    CODE_MASK,
    DIGIT,
    IDEOGRAPH,
    LETTER,
    MARK,
    PUNCTUATION,
    SPACE,
    SYLLABLE,
    Encoded,
    character_table,
    read_character,
)
from kpc_tools.classifier.kernels import helper, kernel, prefetch
from kpc_tools.classifier.normalising import STRONG_EVIDENCE

KIND_COUNT = 17
(
    BIAS,
    WORD,
    NUMBER,
    PAIR,
    TRIPLE,
    PREFIX,
    P5,
    P6,
    P3,
    SUFFIX,
    FIRST,
    LAST,
    HEAD,
    SHAPE,
    GRAM3,
    GRAM4,
    SKIP,
) = range(KIND_COUNT)
HASH_MASK = np.uint64(0xFFFF_FFFF_FFFF_0000)
KIND_MASK = np.uint64(0xFF)

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_ZERO = np.uint64(0)
_MOST_PER_BYTE = 10
_MOST_PER_ROW = 8
_YO, _YE = ord("ё"), ord("е")


class Features(NamedTuple):
    """Row `i` has `values[starts[i]:starts[i + 1]]`, each once, and a norm of `1 / scales[i]`."""

    values: NDArray[np.uint64]
    starts: NDArray[np.int64]
    scales: NDArray[np.float32]


def extract(texts: Encoded, importance: NDArray[np.float32]) -> Features:
    """The features of every kind whose importance (its squared value) is above zero."""
    rows = len(texts.spans)
    values = np.empty(_MOST_PER_BYTE * int(texts.sizes.sum()) + _MOST_PER_ROW * rows, np.uint64)
    starts, scales = np.zeros(rows + 1, np.int64), np.empty(rows, np.float32)
    _extract_rows(texts.data, texts.spans, character_table(), importance, values, starts)
    seen = np.zeros(256 + 8 * np.diff(starts).max(initial=0), np.uint64)
    _keep_distinct(values, starts, importance, seen, scales)
    return Features(values[: starts[-1]], starts, scales)


@helper
def _combine(left: Any, right: Any) -> Any:
    return ((left >> np.uint64(29)) ^ left ^ right) * _MULTIPLIER


@helper
def _put(values: Any, count: int, content: Any, kind: int, evidence: int) -> int:
    hashed = _combine(content, np.uint64(kind)) & HASH_MASK
    values[np.uint64(count)] = hashed | np.uint64(evidence << 8 | kind)
    return count + 1


@kernel
def _extract_rows(
    data: Any, spans: Any, table: Any, importance: Any, values: Any, starts: Any
) -> None:
    count = 0
    for row in range(len(spans)):
        if row + 4 < len(spans):
            prefetch(data, spans[row + 4, 0])
            prefetch(data, spans[row + 4, 1])
        position, end = spans[row, 0], spans[row, 1]
        count = _put(values, count, _MULTIPLIER, BIAS, 0)
        token = previous = earlier = first = shape = stem = window = _ZERO
        length = run = 0
        token_class = last_class = SPACE
        while position <= end:
            entry = 0
            if position < end:
                entry, position = read_character(data, position, table)
            else:
                position += 1
            kind = entry >> CLASS_SHIFT
            code = np.uint64(_YE if entry & CODE_MASK == _YO else entry & CODE_MASK)
            if kind == MARK:
                kind = token_class if length else LETTER
                ends = False
            else:
                ends = kind != token_class or kind >= SYLLABLE
            if length and ends:
                unspaced = token_class >= SYLLABLE
                run = run + 1 if unspaced else 0
                if token_class == DIGIT:
                    count = _put(values, count, token, NUMBER, 0)
                else:
                    letters = (
                        min(length, 255)
                        if token_class == LETTER
                        else 2 * (token_class == IDEOGRAPH)
                    )
                    count = _put(values, count, token, WORD, letters)
                    if length > 3:
                        count = _put(
                            values, count, (window << np.uint64(16)) * _MULTIPLIER, SUFFIX, 0
                        )
                if previous:
                    pair = _combine(previous * _MULTIPLIER, token)
                    count = _put(
                        values,
                        count,
                        pair,
                        PAIR,
                        STRONG_EVIDENCE * (run > 1 and token_class == IDEOGRAPH),
                    )
                    if run > 2:
                        count = _put(
                            values, count, _combine(pair, earlier), TRIPLE, STRONG_EVIDENCE
                        )
                    if earlier and token_class != DIGIT:
                        count = _put(values, count, _combine(first * _MULTIPLIER, stem), HEAD, 0)
                        count = _put(values, count, _combine(earlier * _MULTIPLIER, token), SKIP, 0)
                else:
                    first = stem
                    count = _put(values, count, stem, FIRST, 0)
                    count = _put(values, count, token + np.uint64(1), FIRST, 0)
                earlier, previous, length = previous, token, 0
            if kind >= DIGIT:
                token = _combine(token if length else _MULTIPLIER, code)
                token_class = kind
                length += 1
                _put(
                    values,
                    count,
                    token,
                    PREFIX + (length & 3),
                    length * ((length >= 5) & (kind == LETTER)),
                )
                count += (length >= 3) & (length <= 6)
                stem = token if length <= 5 else stem
            if kind == SPACE:
                if shape:
                    count = _put(values, count, shape, SHAPE, 0)
                shape = _ZERO
            elif kind == DIGIT:
                shape = _combine(shape, np.uint64(1))
            elif kind == PUNCTUATION:
                shape = _combine(shape, code)
            elif last_class < LETTER:
                shape = _combine(shape, np.uint64(2))
            if kind >= DIGIT or last_class >= DIGIT:
                window = window << np.uint64(16) | (
                    code & np.uint64(0xFFFF) if kind >= DIGIT else _ZERO
                )
                if importance[GRAM3]:
                    count = _put(values, count, (window << np.uint64(16)) * _MULTIPLIER, GRAM3, 0)
                if importance[GRAM4]:
                    count = _put(values, count, window * _MULTIPLIER, GRAM4, 0)
            last_class = kind
        if previous:
            count = _put(values, count, previous, LAST, 0)
        starts[row + 1] = count


@kernel
def _keep_distinct(values: Any, starts: Any, importance: Any, seen: Any, scales: Any) -> None:
    count = start = np.int64(0)
    for row in range(len(scales)):
        squared_norm = np.float32(0)
        size = np.uint64(256 + 8 * (starts[row + 1] - start))
        for index in range(start, starts[row + 1]):
            value = values[np.uint64(index)]
            slot = ((value >> np.uint64(32)) * size) >> np.uint64(32)
            stamp = value ^ np.uint64(row << 16)
            weight = importance[value & KIND_MASK] * np.float32(seen[slot] != stamp)
            seen[slot] = stamp
            values[np.uint64(count)] = value
            count += weight > 0
            squared_norm += weight
        start, starts[row + 1] = starts[row + 1], count
        scales[row] = 1 / np.sqrt(squared_norm)
