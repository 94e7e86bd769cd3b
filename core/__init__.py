"""Bayesian network classifiers that you can read."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .catalogue import make_model as make_model
    from .crisis.forecast import crisis_forecast as crisis_forecast
    from .crisis.problem import prepare_crisis as prepare_crisis
    from .encoding.choices import ColumnChoice as ColumnChoice
    from .errors import InputError as InputError
    from .errors import InputWarning as InputWarning
    from .estimators.auto import AutoBayes as AutoBayes
    from .estimators.ensemble import BayesEnsemble as BayesEnsemble
    from .estimators.knn import KNN as KNN
    from .estimators.networks import AODE as AODE
    from .estimators.networks import KDB as KDB
    from .estimators.networks import TAN as TAN
    from .estimators.networks import HillClimbingBayes as HillClimbingBayes
    from .estimators.networks import NaiveBayes as NaiveBayes
    from .evaluation.compare import compare as compare
    from .evaluation.comparison import Comparison as Comparison
    from .evaluation.costs import threshold_costs as threshold_costs
    from .evaluation.stability import arc_stability as arc_stability
    from .files.export import export as export
    from .files.saving import load as load
    from .files.saving import save as save
    from .plots import plot_boundary as plot_boundary
    from .plots import plot_comparison as plot_comparison
    from .plots import plot_explanation as plot_explanation
    from .plots import plot_network as plot_network
    from .plots import plot_table as plot_table
    from .questions.survey import Survey as Survey
    from .questions.target import quantile_cuts as quantile_cuts
    from .reading import Table as Table
    from .reading import read_table as read_table
    from .reports.report import report as report
    from .settings import Settings as Settings

__version__ = "0.1.0"

# Names load on first use, since pandas and scikit-learn take seconds to import.
_HOMES = {
    "errors": ["InputError", "InputWarning"],
    "estimators.networks": ["AODE", "KDB", "TAN", "HillClimbingBayes", "NaiveBayes"],
    "estimators.auto": ["AutoBayes"],
    "estimators.ensemble": ["BayesEnsemble"],
    "estimators.knn": ["KNN"],
    "encoding.choices": ["ColumnChoice"],
    "catalogue": ["make_model"],
    "evaluation.compare": ["compare"],
    "evaluation.comparison": ["Comparison"],
    "evaluation.costs": ["threshold_costs"],
    "evaluation.stability": ["arc_stability"],
    "crisis.problem": ["prepare_crisis"],
    "crisis.forecast": ["crisis_forecast"],
    "files.saving": ["load", "save"],
    "files.export": ["export"],
    "reports.report": ["report"],
    "plots": ["plot_boundary", "plot_comparison", "plot_explanation", "plot_network", "plot_table"],
    "settings": ["Settings"],
    "questions.survey": ["Survey"],
    "questions.target": ["quantile_cuts"],
    "reading": ["Table", "read_table"],
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f".{home}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
