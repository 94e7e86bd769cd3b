import pytest
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.estimator_checks import check_estimator

from bayeslens.catalogue import MODELS


@pytest.mark.parametrize("key", MODELS)
def test_the_estimator_contract(key):
    results = check_estimator(MODELS[key].build(), on_skip=None, on_fail=None)
    assert len(results) > 40
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


def test_in_a_pipeline_and_a_grid_search(bayesian, mixed):
    picker = make_column_transformer(("passthrough", ["age", "colour", "code"]))
    pipeline = Pipeline([("pick", picker), ("model", bayesian)])
    search = GridSearchCV(pipeline, {"model__balance": [None, "priors"]}, cv=2, error_score="raise")
    assert search.fit(*mixed).best_score_ > 0.7
