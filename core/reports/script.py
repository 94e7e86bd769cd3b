"""A short Python script that gives the numbers that the dashboard shows."""

from collections.abc import Mapping
from pprint import pformat
from typing import Any

from ..analysis import entry
from ..settings import Settings

_WIDTH = 84


def table_script(
    file: str,
    settings: Settings,
    case: Mapping[str, Any] | None = None,
    *,
    is_sample: bool = False,
    test: str | None = None,
) -> str:
    """`file` is a path, or with `is_sample` the key of a sample. `test` is the path of a
    separate table to test on."""
    chosen = settings.model_dump(mode="json", exclude_defaults=True, exclude={"view", "asleep"})
    lines = ["import bayeslens as bl", "from bayeslens import analysis"]
    if is_sample:
        lines.append("from bayeslens.sample_data import SAMPLES")
    lines += ["", "settings = bl.Settings("]
    lines += [f"    {_assigned(f'{key}=', value, 4)}," for key, value in chosen.items()]
    source = f"SAMPLES[{file!r}].path" if is_sample else repr(file)
    lines += [")", f"table = analysis.read({source}, settings)"]
    if test:
        lines.append(f"test = analysis.read({test!r}, settings, like=table)")
    arguments = "table, settings, test=test" if test else "table, settings"
    lines += ["", f"result = analysis.comparison({arguments})", "print(result)"]
    if entry(settings, settings.active or "auto").bayesian:
        lines += ["", "model = analysis.train(table, settings)", *_questions(case)]
    return "\n".join([*lines, ""])


def model_script(file: str, case: Mapping[str, Any] | None = None) -> str:
    lines = ["import bayeslens as bl", "", f"model = bl.load({file!r})", *_questions(case)]
    return "\n".join([*lines, ""])


def network_script(file: str, evidence: Mapping[str, Any]) -> str:
    lines = ["import bayeslens as bl", "", f"network = bl.read_network({file!r})"]
    lines += [_assigned("evidence = ", dict(evidence)), "print(network.query(evidence))"]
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
