"""Saving a Bayesian model as JSON, and opening it again. No code in a file is ever run."""

import hashlib
import json
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, ValidationError

from .. import __version__
from ..data.costs import cost_matrix
from ..data.dataset import Schema
from ..data.fields import Field
from ..data.labels import label_text
from ..data.variables import MANY_LABELS, Bins, Continuous, Discrete
from ..errors import InputError
from ..model.fitted import FittedModel, Provenance, fitted_model
from ..model.network import Network
from ..model.profile import Profile
from ..model.saved import CorruptModelError, require
from ..reading.options import CONVENTIONS, VERSION_1, ReadOptions
from ..reading.wording import quoted
from .kinds import MODEL
from .model_format import FORMAT, VERSION, ModelFile, SavedProfile, Target
from .saved_networks import NetworkLoader, dump_network, dump_variable, load_variable, rises
from .writing import PathLike, write_file

MAX_MODEL_BYTES = 500 * 2**20


def save(model: object, path: PathLike, *, force: bool = False) -> None:
    """Write a model as JSON, which `load` opens.

    Parameters
    ----------
    model : fitted or loaded model
        Any of the Bayesian network classifiers.
    path : str or path
        The file, which is written whole or not at all.
    force : bool, default=False
        Replace even a file that is no model.

    Examples
    --------
    >>> import tempfile
    >>> import bayeslens as bl, pandas as pd
    >>> X = pd.DataFrame({"sky": ["sun", "sun", "sun", "rain"]})
    >>> model = bl.NaiveBayes(smoothing=0).fit(X, ["go", "go", "stay", "stay"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     bl.save(model, f"{folder}/model.json")
    ...     model = bl.load(f"{folder}/model.json")
    >>> model.classes_.tolist()
    ['go', 'stay']
    """
    write_file(path, to_json(model), MODEL, force=force)


def to_json(model: object) -> str:
    try:
        checked = ModelFile.model_validate(plain(_dump(fitted_model(model, "saved"))))
    except ValidationError as error:
        raise InputError(f"The model cannot be saved: {_fault(error)}.") from None
    content = checked.model_dump(mode="json", exclude_defaults=True)
    text = _indented(content | {"checksum": _checksum(content)}) + "\n"
    if len(text.encode()) > MAX_MODEL_BYTES:
        raise InputError(
            f"The model's file would pass the limit of {MAX_MODEL_BYTES >> 20} MB. Choose a model "
            "with fewer networks or parents."
        )
    return text


def parse_model(text: str | bytes, name: str) -> FittedModel:
    """`name` is what messages call the text."""
    if len(text) > MAX_MODEL_BYTES:
        raise InputError(f"{name} is too large to be a saved model. Choose another file.")
    try:
        content = json.loads(text)
    except (ValueError, RecursionError):
        raise InputError(
            f"{name} is not a saved model, or is damaged or cut short: it is not valid JSON. "
            "Choose another file, or save the model again."
        ) from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f"{name} is JSON, but not a BayesLens model. Choose another file.")
    if isinstance(version := content.get("version"), int) and version > VERSION:
        raise InputError(
            f"{name} comes from a newer BayesLens (format version {version}, and this one reads "
            f"{VERSION}). Upgrade to open it."
        )
    try:
        if "checksum" in content:
            checksum = content.pop("checksum")
            require(checksum == _checksum(content), "it was changed after it was saved")
        return _restore(ModelFile.model_validate(content))
    except (CorruptModelError, InputError, ValidationError, RecursionError, OverflowError) as error:
        fault = _fault(error) if isinstance(error, ValidationError) else str(error).rstrip(".")
        raise InputError(f"{name} is damaged: {fault}. Save the model again.") from None


def describe_contents(model: FittedModel) -> str:
    """What a saved copy of the model would give away."""
    text = (
        "It holds the names of columns, classes and labels (rare ones too, in a column of up to "
        f"{MANY_LABELS}), cut points, means, and counts of combinations. A count of 1 "
        "describes one row. "
    )
    if model.provenance.holds_rare_values:
        return text + "Saved by an earlier release, it also holds rare words, labels and extremes."
    if any(item.keep_rare for item in model.schema.fields):
        return text + "As you chose, it also holds words that only one or two rows have."
    return text + "It holds no word, pooled label or exact number that only one or two rows have."


def _dump(model: FittedModel) -> dict[str, Any]:
    schema, profile, history = model.schema, model.profile, asdict(model.provenance)
    names = model.node_names
    dump = partial(dump_network, usual=model.variables, target=schema.target)
    return {
        "format": FORMAT,
        "version": VERSION,
        "model": history.pop("estimator"),
        "provenance": {
            "bayeslens": __version__,
            "saved": datetime.now(UTC).isoformat(timespec="seconds"),
            "table": schema.table,
            "table_columns": schema.names,
            "named_columns": schema.named,
            "matrix_width": schema.matrix_width,
            "unused": schema.unused,
            **history,
        },
        "reading": schema.reading.model_dump(include=CONVENTIONS),
        "target": {"name": schema.target, "cuts": schema.class_cuts, "merge": schema.class_merge}
        | {"counts": model.class_counts, "prior": model.prior, "marginal": model.class_marginal}
        | _dump_labels(model.classes),
        "costs": model.costs,
        "columns": list(map(asdict, schema.fields)),
        "variables": list(map(dump_variable, model.variables)),
        "rule": model.rule,
        "offsets": model.offsets,
        "tempered": model.tempered,
        "infers": model.infers,
        "networks": [
            {"share": weight} | dump(network)
            for network, weight in zip(model.networks, model.weights, strict=True)
        ],
        "profile": {
            "importance": model.importance,
            "rows": profile.n_rows,
            "redundancy": profile.redundancy,
            "implied": [
                (names[node], state, names[other]) for node, state, other in profile.implied
            ],
            "network": None if profile.network is model.networks[0] else dump(profile.network),
            "histograms": [
                {"variable": dump_variable(bins), "counts": counts}
                for bins, counts in profile.histograms.values()
            ],
        },
    }


def _dump_labels(classes: np.ndarray[Any, Any]) -> dict[str, Any]:
    labels = plain((classes.astype(str) if classes.dtype.kind == "M" else classes).tolist())
    labels = [str(label) if isinstance(label, pd.Interval) else label for label in labels]
    if strange := [label for label in labels if not isinstance(label, str | numbers.Real)]:
        raise InputError(
            f"The class {quoted(strange[0])} is a {type(strange[0]).__name__}, which a model file "
            "cannot hold. Fit the model with y.astype(str)."
        )
    label_type = "str" if classes.dtype.kind == "U" else classes.dtype.name
    return {"labels": labels, "label_type": label_type}


def plain(value: Any) -> Any:
    """In JSON's own types. Keys that are classes become their text."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_defaults=True)
    if isinstance(value, Mapping):
        return {label_text(key): plain(inner) for key, inner in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return list(map(plain, value))
    return value


def _indented(value: Any, indent: str = "") -> str:
    """Indented to be read, but with each list of numbers or labels on one line."""
    inner = indent + " "
    if isinstance(value, dict) and value:
        lines = [f"{inner}{_indented(key)}: {_indented(value[key], inner)}" for key in value]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict | list):
        return "[\n" + ",\n".join(inner + _indented(part, inner) for part in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _checksum(content: dict[str, Any]) -> str:
    canonical = json.dumps(content, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()


def _fault(error: ValidationError) -> str:
    first = error.errors()[0]
    return f"at {quoted('.'.join(map(str, first['loc'])))}, {first['msg'].lower()}"


def _restore(file: ModelFile) -> FittedModel:
    target, history, schema = file.target, file.provenance, _schema(file)
    classes, weights = _classes(target), tuple(network.share for network in file.networks)
    by_class = classes, target.counts, target.prior, target.marginal, file.offsets
    require(len({len(part) for part in by_class if part is not None}) == 1, "it lacks a class")
    is_given = any(family.kind == "table" for family in file.networks[0].families)
    require(
        all(n > 0 for n in target.counts) or (is_given and not any(target.counts)),
        "a class has no rows",
    )
    require(abs(sum(target.prior) - 1) < 1e-9, "its class shares do not add up")
    require(file.rule == "product" or all(weights), "a network has no share")
    require(history.moves is None or history.structure_score is not None, "its search is missing")
    require(len(file.variables) == len(schema.fields), "its columns and variables differ in number")
    nodes = {item.name: at for at, item in enumerate(schema.fields)}
    nodes[target.name] = len(schema.fields)
    require(len(nodes) == len(schema.fields) + 1, "two columns have one name")
    cost_matrix(file.costs or {}, classes)
    usual = list(map(load_variable, file.variables, schema.fields))
    loader = NetworkLoader(schema.fields, usual, nodes, len(classes))
    networks = tuple(map(loader.load, file.networks))
    moves = None if history.moves is None else tuple(history.moves)
    learned = history.description, tuple(history.notes), history.structure_score, moves
    holds_rare_values = history.holds_rare_values or file.version == 1
    return FittedModel(
        schema=schema,
        classes=classes,
        class_counts=np.array(target.counts),
        prior=np.array(target.prior),
        class_marginal=None if target.marginal is None else np.array(target.marginal),
        costs=file.costs,
        networks=networks,
        weights=weights,
        rule=file.rule,
        tempered=file.tempered,
        infers=file.infers,
        offsets=None if file.offsets is None else np.array(file.offsets),
        provenance=Provenance(
            file.model, history.settings, *learned, holds_rare_values, history.sampling_weights
        ),
        profile=_profile(file.profile, loader, networks[0]),
    )


def _profile(saved: SavedProfile, loader: NetworkLoader, first: Network) -> Profile:
    network = loader.load(saved.network) if saved.network else first
    fault = "its profile is not whole"
    discrete = {at for at, each in enumerate(network.variables) if isinstance(each, Discrete)}
    require({family.node for family in network.discrete_families} >= discrete, fault)
    require(not any(isinstance(variable, Continuous) for variable in network.variables), fault)
    require(len(saved.importance) == len(network.variables), fault)
    histograms = {}
    for given in saved.histograms:
        node = loader.column(given.variable.name)
        bins = load_variable(given.variable, loader.fields[node])
        assert isinstance(bins, Bins)
        require(len(given.counts) == bins.size + 1 and any(given.counts), fault)
        histograms[node] = bins, np.array(given.counts)
    implied = tuple((loader.column(a), state, loader.column(b)) for a, state, b in saved.implied)
    importance = np.array(saved.importance)
    return Profile(network, saved.rows, histograms, importance, implied, saved.redundancy)


def _schema(file: ModelFile) -> Schema:
    history, target, fields = file.provenance, file.target, []
    known = set(history.table_columns)
    require(len(known - {target.name}) == len(history.table_columns), "two columns have one name")
    for column in file.columns:
        cuts = None if column.cuts is None else tuple(column.cuts)
        fits = (column.role == "date") == bool(column.part) and column.source in known
        fits &= cuts is None or (column.role == "number" and rises(cuts))
        fits &= column.choice is None or column.role == "category"
        require(fits, f"{quoted(column.source)} is not described in full")
        fields.append(replace(Field(**dict(column)), cuts=cuts, order=tuple(column.order)))
    require(
        not history.matrix_width or [item.role for item in fields] == ["text"], "it is no matrix"
    )
    reading: dict[str, Any] = dict(file.reading) | (VERSION_1 if file.version == 1 else {})
    return Schema(
        fields=tuple(fields),
        target=target.name,
        names=tuple(history.table_columns),
        unused=history.unused,
        reading=ReadOptions(**reading),
        table=history.table,
        named=history.named_columns,
        matrix_width=history.matrix_width,
        class_cuts=tuple(target.cuts) if target.cuts else None,
        class_merge=target.merge,
    )


def _classes(target: Target) -> np.ndarray[Any, Any]:
    fault = "its classes are not as they were saved"
    try:
        with np.errstate(over="raise"):
            classes: np.ndarray[Any, Any] = np.array(target.labels, target.label_type)
    except (ValueError, TypeError, ArithmeticError):
        raise CorruptModelError(fault) from None
    distinct = len(set(target.labels)) == len(classes)
    unchanged = _dump_labels(classes)["labels"] == target.labels
    require(distinct and unchanged and rises(target.cuts), fault)
    return classes
