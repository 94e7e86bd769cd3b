import json
import subprocess
import sys

import pandas as pd
import pytest

import bayeslens as bl
from bayeslens import launch
from bayeslens.cli import main
from bayeslens.sample_data import SAMPLES

PENGUINS = SAMPLES["penguins"].path
QUICK = ("--models", "nb,hc", "--folds", "3")


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        return stop.value.code, *capsys.readouterr()

    return run


def scores(text):
    return pd.DataFrame(json.loads(text, parse_constant=pytest.fail)).T.drop(columns="fit_seconds")


def test_json_is_the_library_s_summary_and_nothing_else(run):
    code, out, err = run("compare", PENGUINS, *QUICK, "--seed", 4, "--json")
    expected = bl.compare(bl.read_table(PENGUINS).frame, "species", ["nb", "hc"], 3, 4).summary
    assert code == 0
    assert scores(out).to_numpy() == pytest.approx(expected[scores(out).columns].to_numpy())
    assert list(scores(out).index) == ["nb", "hc"]
    assert "guessed to be “species”" in err


def test_a_score_that_does_not_exist_is_null(run):
    out = run("compare", PENGUINS, *QUICK, "--holdout", 0.3, "--json")[1]
    assert json.loads(out, parse_constant=pytest.fail)["nb"]["accuracy_std"] is None


def test_flags_and_a_settings_file_say_the_same_and_flags_win(run, tmp_path):
    columns = {
        "year": {"role": "category"},
        "island": {"use": False},
        "bill_length_mm": {"cuts": [40, 45]},
    }
    settings = bl.Settings(target="body_mass_g", target_cuts=[4000], columns=columns)
    settings.changed(split={"folds": 7}).with_column("gone", role="date").save(tmp_path / "s.json")
    flags = (
        "--target body_mass_g --class-cuts 4000 --role year=category --ignore island --bins "
        "bill_length_mm=40,45"
    )
    _, by_file, notes = run(
        "compare", PENGUINS, *QUICK, "--json", "--settings", tmp_path / "s.json"
    )
    by_flags = run("compare", PENGUINS, *QUICK, "--json", *flags.split())[1]
    pd.testing.assert_frame_equal(scores(by_file), scores(by_flags))
    assert "“gone”" in notes
    assert "“gone”" in run("inspect", PENGUINS, "--settings", tmp_path / "s.json")[1]


def test_users_text_is_no_markup_or_control_code(run, tmp_path):
    rows = "".join(f"\x1b[2J{n % 2},{n % 3},{n % 2}\n" for n in range(60))
    (file := tmp_path / "t.csv").write_text(f"[red]a[/],:smile:,[/b]\n{rows}")
    listing = run("inspect", file)[1]
    assert all(text in listing for text in ("[red]a[/]", ":smile:", "[/b]", r"\x1b[2J"))
    code, out, err = run("compare", file, *QUICK, "--target", "[/b]")
    assert (code, err) == (0, "")
    assert "Predicting “[/b]”" in out
    assert "“[red]a[/]” gives the class away" in out
    assert "100.0%" in out
    assert "\x1b" not in listing + out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--target nope", "no column “nope”"),
        ("--target bill_length_mm", "--class-quantiles"),
        ("--target sex --class-cuts 3", "holds no numbers"),
        ("--models nb,xx", "no model “xx”"),
        ("--folds 1", "folds"),
        ("--role nope=number", "no column “nope”"),
        ("--role year", "COLUMN=VALUE"),
        ("--bins year=x", "not a list of numbers"),
        ("--balance x", "rose"),
        ("--metric x", "accuracy"),
        ("--positive x", "Adelie"),
        ("--separator xx", "one character"),
        ("--settings nope.json", "cannot be opened"),
        ("--test nope.csv", "cannot be opened"),
    ],
)
def test_bad_input_exits_with_2_and_the_cause(run, flags, message):
    code, out, err = run("compare", PENGUINS, "--json", *flags.split())
    assert (code, out) == (2, "")
    assert message in err


@pytest.mark.parametrize("flags", [[], ["--server.port", "9000"]])
def test_without_a_command_flags_go_to_the_dashboard(monkeypatch, flags):
    monkeypatch.setattr(launch, "launch", (calls := []).append)
    main(flags)
    assert calls == [flags]


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [(["--help"], {"numpy", "pydantic"}), (["inspect", str(PENGUINS)], {"sklearn", "numba"})],
)
def test_light_commands_load_no_heavy_library(arguments, unwanted):
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules)); "
        "from bayeslens.cli import main; main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, check=True
    )
    loaded = set(done.stdout.decode().splitlines()[-1].split())
    assert "typer" in loaded
    assert not unwanted & loaded


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        (["--threshold", "0.2"], {"costs": {"bad": {"good": 4}}}),
        (["--threshold", "0.8", "--positive", "good"], {"threshold": 0.8, "positive": "good"}),
        (
            ["--cost", "bad=5", "--cost", "good:bad=2"],
            {"costs": {"bad": {"good": 5}, "good": {"bad": 2}}},
        ),
        (["--prior", "bad=1", "--prior", "good=1"], {"balance": "priors"}),
    ],
)
def test_costs_thresholds_and_priors_are_the_librarys(run, flags, options):
    german = SAMPLES["german"].path
    printed = scores(run("compare", german, "--target", "class", "--json", *QUICK, *flags)[1])
    expected = bl.compare(bl.read_table(german).frame, "class", ["nb", "hc"], 3, **options).summary
    assert printed.to_numpy() == pytest.approx(expected.drop(columns="fit_seconds").to_numpy())


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--threshold", "0.2"], "two classes"),
        (["--cost", "Emu=3"], "Emu"),
        (["--prior", "Adelie"], "CLASS=SHARE"),
    ],
)
def test_a_flag_about_classes_that_cannot_work_is_named(run, flags, words):
    code, _, said = run("compare", PENGUINS, "--target", "species", *flags)
    assert code == 2
    assert words in said


def test_cuts_that_leave_one_bin_are_named(run, tmp_path):
    flags = "--target", "species", "--bins", "year=1990"
    told = "“year” runs from 2007 to 2009"
    err = run("train", PENGUINS, *flags, "--model", "nb", "--out", tmp_path / "m.json")[2]
    assert f"Warning: {told}" in err
    assert told in run("compare", PENGUINS, *flags, *QUICK)[1]


def test_a_threshold_is_for_the_class_with_fewer_cases_not_fewer_rows(tmp_path):
    (path := tmp_path / "counts.csv").write_text("sky,y,n\nsun,a,1\nfog,a,2\nsun,b,90\n")
    flags = f"--target y --count n --model nb --threshold 0.2 --out {tmp_path / 'm.json'}"
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["train", str(path), *flags.split()])
    assert bl.load(tmp_path / "m.json").model_.costs == {"a": {"b": pytest.approx(0.8 / 0.2)}}
