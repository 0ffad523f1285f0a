"""Taxonomy as code: lint a category tree, train its model, and predict with it."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kpc_tools.api.model import TrainedModel as TrainedModel
    from kpc_tools.api.model import load_model as load_model
    from kpc_tools.api.repository import TaxonomyRepository as TaxonomyRepository
    from kpc_tools.api.repository import load_repository as load_repository
    from kpc_tools.api.spark import predict_on_spark as predict_on_spark
    from kpc_tools.classifier.estimator import TextClassifier as TextClassifier
    from kpc_tools.domain.errors import KpcError as KpcError

# Every command imports this package, so nothing is loaded until it is asked for.
_HOMES = {
    "KpcError": "domain.errors",
    "TaxonomyRepository": "api.repository",
    "TextClassifier": "classifier.estimator",
    "TrainedModel": "api.model",
    "load_model": "api.model",
    "load_repository": "api.repository",
    "predict_on_spark": "api.spark",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
