import json
import os
import zipfile
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score, max_error
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, LeaveOneOut
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

import sklearn_evalx as ex
from sklearn_evalx.exceptions import EvalxWarning, FileFormatError
from tests.helpers import ROOT, Scripted, numbered, patients

VERSION_1 = ROOT / "tests" / "data" / "version1.evalx"
VERSION_2 = VERSION_1.with_name("version2.evalx")


def full_evaluation():
    """It fills every field of the format for classifiers."""
    X, y, groups = patients(24, 2)
    models = {
        "tuned": GridSearchCV(ex.PipelineSafeSelector(estimator=SVC()), {"estimator__C": [0.5, 2]}, cv=2),
        "frail": FixedThresholdClassifier(Scripted("fail"), threshold=0.3),
    }
    scoring = [
        "roc_auc",
        "neg_error_rate",
        f1_score,
        ex.get_scorer("cohen_kappa", labels=np.array(["well", "ill"]), weights="linear"),
    ]
    labels = pd.Series(np.array(["well", "ill"])[y])
    options = {"groups": groups, "sample_weight": 1 + groups % 2, "error_score": np.nan, "random_state": 0}
    return ex.evaluate(
        models, numbered(X), labels, cv=ex.RepeatedStratifiedCV(3, 2), scoring=scoring, pos_label="ill", **options
    )


def answers(result):
    return [repr(result), result.summary().to_csv(), *(result.predictions(model).to_csv() for model in result.models)]


def reloaded(result, folder):
    result.save(folder / "saved")
    return ex.Evaluation.load(folder / "saved")


def test_a_loaded_result_answers_as_before(tmp_path):
    def more(r):
        tables = [
            r.compare("f1_score"),
            r.chosen_params("tuned"),
            r.selected_features("tuned"),
            r.summary(by=np.arange(48) > 20),
        ]
        return answers(r) + answers(r.per_group()) + [table.to_csv() for table in tables]

    # Clusters far apart, so that each fold holds both and has a silhouette.
    result, (X, _, groups) = full_evaluation(), patients(shift=4)
    assert more(reloaded(result, tmp_path)) == more(result)
    for other in (
        ex.evaluate(Ridge(), X, X[:, 0], cv=3),
        ex.evaluate(KMeans(2), X, groups=groups, cv=3, random_state=0),
        ex.evaluate(Ridge(), X, X[:, 0], cv=LeaveOneOut(), scoring=[max_error, "neg_max_error"]),
        result.per_group(),
    ):
        assert answers(reloaded(other, tmp_path)) == answers(other)


@pytest.mark.filterwarnings("ignore::sklearn_evalx.exceptions.InputWarning")
@settings(max_examples=15)
@given(
    st.one_of(
        *(
            st.lists(kind, min_size=2, max_size=2, unique=True)
            for kind in (st.booleans(), st.integers(-(2**62), 2**62), st.text("aé'\"\\,=", min_size=1))
        )
    ),
    st.text(min_size=1),
    st.integers(0, 99),
)
def test_save_then_load_is_the_identity(tmp_path_factory, labels, name, seed):
    rng = np.random.default_rng(seed)
    y = [labels[i % 2] for i in range(12)]
    result = ex.Evaluation.from_predictions(
        y, y_proba={name: rng.random(12)}, pos_label=labels[seed % 2], groups=np.arange(12) / 2
    )
    assert answers(reloaded(result, tmp_path_factory.mktemp("saved"))) == answers(result)


def test_a_version_1_file_opens_whole():
    result, expected = ex.Evaluation.load(VERSION_1), json.loads(VERSION_1.with_suffix(".json").read_text())
    # Its rows have weights, which the first release ignored between folds: it gave the plain mean of their scores.
    means = [np.nanmean(result.scores(row["measure"], row["model"])) for row in result.summary()]
    assert means == pytest.approx(expected["estimates"])
    assert result.summary()["estimate"] == pytest.approx(expected["estimates"], abs=0.01)
    assert result.predictions("tuned")["score_ill"] == expected["scores"]
    assert result.chosen_params("tuned")["estimator__C"] == expected["chosen"]
    assert result.selected_features("tuned")["feature"] == expected["features"]
    assert "failed_fits" in repr(result) and "24 groups" in repr(result)


def test_a_version_2_file_opens_whole():
    """Competing events under a bootstrap, with groups, weights, an index, a user's function and a leak."""
    result, expected = ex.Evaluation.load(VERSION_2), json.loads(VERSION_2.with_suffix(".json").read_text())
    for name, scores in expected["scores"].items():
        assert result.scores(name, "first") == pytest.approx(scores)
        assert result.compare(name)["low"] < result.compare(name)["high"]
    assert result.summary("harrell_c")["training"] == pytest.approx(expected["training"])
    assert [train.tolist() for train, _ in result.splits] == expected["trains"] and len(result.timings()) == 6
    assert result.worst_rows(3, "first")["index"] == expected["worst"]
    assert all(
        (code, columns) in [(f.code, f.columns) for f in result.findings]
        for code, columns in expected["findings"].items()
    )


@pytest.mark.parametrize("name", ["version3", "version3_updated"])
def test_a_version_3_file_opens_whole(name):
    """The first has horizons, runs, times, series, IDs and a threshold. The second is recalibrated."""
    result = ex.Evaluation.load(VERSION_1.with_name(f"{name}.evalx"))
    expected = json.loads(VERSION_1.with_name("version3.json").read_text())[name]
    assert result.summary(["time_auc", "time_brier", "sensitivity"])["estimate"] == pytest.approx(expected["estimates"])
    predictions = json.loads(result.predictions().to_json())
    assert predictions[0] == expected["first_prediction"] and len(predictions) == expected["n_predictions"]
    assert bool(result._record.models["model"].update) == name.endswith("updated")


@pytest.mark.parametrize("name", ["version4_backtest", "version4_crossed", "version4_forecasts", "version4_strata"])
def test_a_version_4_file_opens_whole(name):
    result = ex.Evaluation.load(VERSION_1.with_name(f"{name}.evalx"))
    expected = json.loads(VERSION_1.with_name("version4.json").read_text())[name]
    assert result.summary()["estimate"] == pytest.approx(expected["estimates"])
    assert " ".join(repr(result).partition("\n\n")[0].split()) == expected["caption"]
    if expected["n_trained"]:
        assert sum(len(train) for train, _ in result.splits) == expected["n_trained"]


def test_a_version_1_file_goes_on_in_the_present_format(tmp_path):
    old = ex.Evaluation.load(VERSION_1)
    assert answers(reloaded(old, tmp_path)) == answers(old)
    assert all(sorted([*train, *test]) == list(range(48)) for train, test in old.splits)
    (row,) = old.compare("f1_score")
    assert row["low"] < row["difference"] < row["high"]


def test_options_and_row_names_come_back_from_strict_json(tmp_path):
    def refuse(word):
        raise ValueError(f"{word} is not JSON")

    X, y, _ = patients(20, 2, shift=0.3)
    costs = pd.DataFrame([[0, 1], [9, 0]], index=["well", "ill"], columns=["well", "ill"])
    scoring = [
        ex.get_scorer("ppv", zero_division=np.nan),
        partial(ex.metrics.expected_cost, costs=costs),
        partial(ex.metrics.net_benefit, threshold=np.float32(0.25)),
    ]
    days = pd.date_range("2020", periods=40)
    for index in (
        days,
        days.tz_localize("UTC"),
        days.to_period(),
        days.astype(str),
        pd.MultiIndex.from_arrays([days.astype(str), y]),
    ):
        frame, labels = pd.DataFrame(X, index), np.array(["well", "ill"])[y]
        result = ex.evaluate(GaussianNB(), frame, labels, cv=2, pos_label="ill", scoring=scoring, train_scores=True)
        loaded = reloaded(result, tmp_path)
        assert answers(loaded) == answers(result) and loaded.timings().to_csv() == result.timings().to_csv()
        assert list(map(str, loaded.worst_rows()["index"])) == list(map(str, result.worst_rows()["index"]))
    with zipfile.ZipFile(tmp_path / "saved") as archive:
        assert json.loads(archive.read("evaluation.json"), parse_constant=refuse)["version"] == 4


@pytest.mark.parametrize("cv", [ex.FiveByTwoCV(), ex.BootstrapOOB(4), ex.RepeatedStratifiedCV(5, 2)], ids=repr)
def test_own_functions_compare_as_before(cv, tmp_path):
    def share_right(y_true, y_pred):
        return np.mean(y_true == y_pred)

    models = {"bayes": GaussianNB(), "svc": SVC()}
    result = ex.evaluate(models, *patients(60, 1, shift=0.4)[:2], cv=cv, scoring=share_right, random_state=0)
    assert reloaded(result, tmp_path).compare("share_right").to_csv() == result.compare("share_right").to_csv()


def test_a_findings_evidence_is_kept(tmp_path):
    X, y, _ = patients(60, 1)
    frame = pd.DataFrame(np.vstack([X, X[:20]]), columns=list("abcd")).assign(outcome=np.append(y, y[:20]))
    result = ex.evaluate(GaussianNB(), frame, frame.outcome, cv=4)
    loaded = {finding.code: finding for finding in reloaded(result, tmp_path).findings}
    assert loaded["target_in_features"].columns == ["outcome"] and len(loaded["duplicate_rows"].rows) >= 20
    for finding in result.findings:
        np.testing.assert_equal(vars(loaded[finding.code]), vars(finding))


def test_a_measure_that_this_release_lacks_is_left_out_and_kept(tmp_path):
    shown = [["later", {"measure": "from_the_future", "options": {}}], ["f1", {"measure": "f1", "options": {}}]]
    with pytest.warns(EvalxWarning, match="'from_the_future'.*Upgrade"):
        result = ex.Evaluation.load(rewritten(tmp_path / "file", shown=shown))
    assert set(result.summary()["measure"]) == {"f1"}
    with pytest.warns(EvalxWarning, match="from_the_future"):
        reloaded(result, tmp_path)
    with pytest.warns(EvalxWarning, match="from_the_future"):
        assert "accuracy" in repr(ex.Evaluation.load(rewritten(tmp_path / "file", shown=shown[:1])))


def test_a_kind_of_target_that_this_release_lacks_is_not_called_damage(tmp_path):
    ex.Evaluation.load(VERSION_1).save(tmp_path / "saved")
    with pytest.raises(FileFormatError, match="'rankings'.*Upgrade"):
        ex.Evaluation.load(rewritten(tmp_path / "file", tmp_path / "saved", target={"kind": "rankings"}))


def rewritten(path, original=VERSION_1, **changes):
    with zipfile.ZipFile(original) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            data = source.read(name)
            target.writestr(name, json.dumps({**json.loads(data), **changes}) if name.endswith(".json") else data)
    return path


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 99}, "newer.*Upgrade"),
        ({"format": "x"}, "damaged"),
        ({"n_rows": 3}, "damaged"),
        ({"rows": "no.npy"}, "damaged"),
    ],
)
def test_other_files_are_refused(changes, message, tmp_path):
    with pytest.raises(FileFormatError, match=message):
        ex.Evaluation.load(rewritten(tmp_path / "file", **changes))


def test_damage_is_refused_or_harmless(tmp_path):
    whole, path, refused = VERSION_1.read_bytes(), tmp_path / "file", 0
    expected = ex.Evaluation.load(VERSION_1).predictions("tuned").to_csv()
    places = range(0, len(whole), 41)
    for damaged in [whole[:i] for i in places] + [whole[:i] + bytes([whole[i] ^ 255]) + whole[i + 1 :] for i in places]:
        path.write_bytes(damaged)
        try:
            assert ex.Evaluation.load(path).predictions("tuned").to_csv() == expected
        except FileFormatError:
            refused += 1
    assert refused > 1.7 * len(places)


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError("no space")

    (tmp_path / "file").write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="no space"):
        ex.Evaluation.load(VERSION_1).save(tmp_path / "file")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    with pytest.raises(FileNotFoundError, match="Create it first"):
        ex.Evaluation.load(VERSION_1).save(tmp_path / "no" / "file")


def test_editing_a_split_does_not_change_the_evaluation():
    X, y, _ = patients()
    splits = ex.evaluate(GaussianNB(), X, y, cv=ex.BootstrapOOB(2, random_state=0)).splits
    for rows in splits[0]:
        rows[:] = -1
    assert all(rows.min() >= 0 for rows in splits[0])
