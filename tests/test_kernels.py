import os
import subprocess
import sys

import pandas as pd
from numpy.testing import assert_allclose

import bayeslens as bl
from bayeslens.sample_data import SAMPLES


def test_a_kernel_runs_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "__pycache__").touch()  # a file in place of each folder stops root too
    (tmp_path / "home").touch()
    script = tmp_path / "script.py"
    script.write_text(
        "from bayeslens.kernels import kernel\n"
        "@kernel()\ndef double(x): return 2 * x\n"
        "print(double(21), len(double.signatures))"
    )
    homeless = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(tmp_path / "home"))
    ran = subprocess.run([sys.executable, script], env=os.environ | homeless, capture_output=True)
    assert ran.stdout.split() == [b"42", b"1"], ran.stderr


SESSION = """
import sys
import bayeslens as bl
from bayeslens import warm_up
from bayeslens.sample_data import SAMPLES
from numba.core.dispatcher import Dispatcher

def loaded():
    modules = [module for name, module in sys.modules.items() if name.startswith("bayeslens.")]
    values = [value for module in modules for value in vars(module).values()]
    kernels = [value for value in values if isinstance(value, Dispatcher)]
    return {(kernel.__name__, types) for kernel in kernels for types in kernel.signatures}

for step in warm_up.STEPS:
    step()
warmed = loaded()
assert warmed
for sample in (SAMPLES["penguins"], SAMPLES["credit"]):
    frame = bl.read_table(sample.path).frame
    bl.compare(frame, sample.target, folds=2)
    X, y = frame.drop(columns=sample.target), frame[sample.target]
    for key in ("hc", "auto"):
        model = bl.make_model(key).fit(X, y)
        model.query(), model.importance_, model.explain(X.iloc[0]), model.score_frame(X, reasons=2)
assert loaded() == warmed, loaded() - warmed
"""


def test_a_typical_session_needs_no_kernel_beyond_the_warm_up():
    ran = subprocess.run([sys.executable, "-c", SESSION], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr


UNCOMPILED = """
import sys
import pandas as pd
from bayeslens import kernels
kernels.put_off_numba()
kernels.INTERPRETED_SECONDS = 600
import bayeslens as bl

*light, heavy = sys.argv[1:]
for key in (*light, heavy):
    assert "numba" not in sys.modules, key
    bl.load(f"{key}.json").score_file("rows.csv", f"{key}.csv", reasons=2)
assert "numba" in sys.modules
"""


def test_a_small_file_is_scored_alike_without_numba(tmp_path):
    frame = bl.read_table(SAMPLES["penguins"].path).frame.dropna()
    frame.iloc[::4].to_csv(tmp_path / "rows.csv", index=False)
    y, keys = frame.pop("species"), ["nb", "gnb", "tan", "kdb", "aode", "scorecard", "ensemble"]
    models = {key: bl.make_model(key).fit(frame, y) for key in keys}
    for key, model in models.items():
        bl.save(model, tmp_path / f"{key}.json")
    command = [sys.executable, "-W", "error", "-c", UNCOMPILED, *keys]
    ran = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert ran.returncode == 0, ran.stderr
    for key, model in models.items():
        found = pd.read_csv(tmp_path / f"{key}.csv").filter(like="P(")
        assert_allclose(found, model.predict_proba(frame.iloc[::4]), atol=1e-12)
