"""A short Python script that gives the numbers that the dashboard shows."""

from collections.abc import Mapping, Sequence
from pprint import pformat
from typing import Any

from ..catalogue import MODELS
from ..settings import Settings

_WIDTH = 84


def table_script(
    file: str,
    settings: Settings,
    models: Sequence[str],
    active: str,
    case: Mapping[str, Any] | None = None,
    *,
    is_sample: bool = False,
) -> str:
    """`file` is a path, or with `is_sample` the key of a sample."""
    chosen = settings.model_dump(mode="json", exclude_defaults=True)
    lines = ["import bayeslens as bl", "from bayeslens import analysis"]
    lines += ["from bayeslens.sample_data import SAMPLES"] * is_sample
    lines += ["", "settings = bl.Settings("]
    lines += [f"    {_assigned(f'{key}=', value, 4)}," for key, value in chosen.items()]
    lines += [
        ")",
        f"table = analysis.read({f'SAMPLES[{file!r}].path' if is_sample else repr(file)}, "
        "settings)",
        "",
        f"result = analysis.comparison(table, settings, {list(models)!r})",
        "print(result)",
    ]
    if MODELS[active].bayesian:
        lines += ["", f"model = analysis.train(table, settings, {active!r})", *_questions(case)]
    return "\n".join([*lines, ""])


def model_script(file: str, case: Mapping[str, Any] | None = None) -> str:
    lines = ["import bayeslens as bl", "", f"model = bl.load({file!r})", *_questions(case)]
    return "\n".join([*lines, ""])


def _questions(case: Mapping[str, Any] | None) -> list[str]:
    lines = ["print(model.graph_.edges)", "print(model.importance_)"]
    if case is not None:
        lines += ["", _assigned("case = ", dict(case)), "print(model.explain(case))"]
        lines += ["print(model.find_out_next(case))"]
    return lines


def _assigned(start: str, value: object, indent: int = 0) -> str:
    margin = indent + len(start)
    text = pformat(value, width=_WIDTH - margin, sort_dicts=False, compact=True)
    return start + text.replace("\n", "\n" + " " * margin)
