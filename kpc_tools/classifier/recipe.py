"""The built-in classifier's settings, which vary smoothly with the amount of text."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kpc_tools.classifier import features as kinds


@dataclass(frozen=True)
class Recipe:
    importance: NDArray[np.float32]
    passes: float
    rate: float = 30.0
    margin: float = 4.0
    floor: float = 0.03
    rest: float = 0.01
    rivals: int = 4
    first_batches: int = 256
    later_batches: int = 128
    least_weight: float = 0.05
    sharpness: float = 0.7
    e0: float = 1.0
    lin: float = 0.5
    dec: float = 1.0


def recipe_for(text_bytes: int) -> Recipe:
    thrift = float(np.interp(np.log10(max(text_bytes, 1)), (6.5, 8.0), (0, 1)))
    importance = np.zeros(kinds.KIND_COUNT, np.float32)
    for name, value in dict(
        BIAS=0.3,
        WORD=1,
        NUMBER=1,
        PAIR=1,
        TRIPLE=1,
        PREFIX=1,
        P6=1,
        HEAD=1,
        SHAPE=0.5,
        FIRST=1,
        LAST=1,
        SUFFIX=0.5,
        GRAM4=0.5 * (1 - thrift),
        GRAM3=0.5 * (1 - thrift),
    ).items():
        importance[getattr(kinds, name)] = value
    return Recipe(importance, passes=8 - 5 * thrift)
