import base64
import html
import json
import os
import pickle
import re
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, LeaveOneOut
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import sklearn_evalx as ex
from sklearn_evalx._analysis._corrected_curve import corrected_curve
from sklearn_evalx._measures._definition import MEASURES
from sklearn_evalx._measures._measure import Measure
from sklearn_evalx._measures._usual_names import usual_name
from sklearn_evalx._report._markup import with_code, with_usual_names
from sklearn_evalx._report.sections._section import Report
from tests.helpers import Incidence, followed, patients, two_classes

X, Y, GROUPS = patients()
HOSTILE = "<script>document.title='run'</script>$\\x{$"
FRAME = pd.DataFrame(X, columns=[HOSTILE, "b", "c", "d"]).assign(b=np.where(X[:, 1] > 1, np.nan, X[:, 1]))
SEX = pd.Series(np.where(np.arange(len(Y)) % 2, "F", "M"), name="sex")


def text_of(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", re.sub(r"</(t[dh]|p|caption)>", " ", markup)))


def section(page, anchor):
    return re.search(f'(?s)<section id="{anchor}">(.*?)</section>', page)[1]


def methods(page):
    return text_of(re.search('id="methods">(.*?)</p>', page)[1])


def headings(page):
    return re.findall("<h2>(.*?)</h2>", page)


@pytest.fixture
def written(tmp_path, monkeypatch):
    """The page, without the pictures that take most of the time."""
    monkeypatch.setattr(Report, "figures", lambda *args, **kwargs: ())
    monkeypatch.setattr(Report, "subgroup_figures", lambda *args, **kwargs: ())

    def write(result, **options):
        result.to_html(tmp_path / "report.html", **options)
        return (tmp_path / "report.html").read_text(encoding="utf-8")

    return write


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("report"), np.random.default_rng(0)
    tuned = GridSearchCV(ex.PipelineSafeSelector(estimator=LogisticRegression()), {"estimator__C": [1.0]}, cv=2)
    models, y = {HOSTILE: tuned, "bayes": GaussianNB()}, np.array(["well", HOSTILE])[Y]
    result = ex.evaluate(models, FRAME.fillna(0), y, groups=GROUPS, pos_label=HOSTILE, cv=3, random_state=7)
    result.to_html(folder / "hostile.html", by=SEX.rename(HOSTILE), X=FRAME, outcome=HOSTILE, checklist="tripod+ai")

    features, outcome = followed(200)
    horizons = np.quantile(outcome["time"], [0.3, 0.6]).round(1).tolist()
    result = ex.evaluate({"Cox": Incidence()}, features, outcome, cv=3, horizon=horizons, random_state=0)
    result.to_html(folder / "survival.html", by=np.arange(200) % 2, outcome="relapse", time_unit="years")

    markers = {f"marker {name}": 110 + 30 * Y + 20 * rng.normal(size=len(Y)) for name in "ABCD"}
    ex.Evaluation.from_predictions(Y, y_score=markers).at_threshold(126).to_html(folder / "test.html", by=SEX)

    sales = X[:, 0] + rng.normal(size=len(Y))
    ex.evaluate(Ridge(), X, sales, time=np.arange(len(Y)) // 2).to_html(folder / "backtest.html")
    return {path.stem: path for path in folder.iterdir()}


def read(pages, name):
    return pages[name].read_text(encoding="utf-8")


def test_the_page_is_whole_and_self_contained(pages):
    page = read(pages, "hostile")
    assert "<script" not in page and not re.search(r'(src|href)="(?!data:|#)', page)
    assert headings(page) == [
        *("In short", "Discrimination", "Calibration", "Net benefit", "At the threshold"),
        *("Comparisons", "Subgroups", "Participants", "Selected features", "Tuned parameters", "TRIPOD+AI checklist"),
        *("Models, versions and seed", "Methods", "References"),
    ]
    assert "<dd>7</dd>" in page and f"sklearn_evalx {ex.__version__}" in page
    assert set(re.findall('href="#([^"]*)"', page)) <= set(re.findall(' id="([^"]*)"', page))


def test_figures_are_svg_with_alt_text(pages):
    images = re.findall(r'<img src="data:image/svg\+xml;base64,([^"]*)" alt="([^"]*)"', read(pages, "hostile"))
    assert len(images) == read(pages, "hostile").count("<img") == read(pages, "hostile").count("Save as SVG") > 5
    for data, alt in images:
        tags = {element.tag.rpartition("}")[2] for element in ElementTree.fromstring(base64.b64decode(data)).iter()}
        assert "path" in tags and "script" not in tags and " against " in alt


@pytest.mark.parametrize("name", ["survival", "test", "backtest"])
def test_readers_meet_no_python_and_no_note_twice(pages, name):
    page = read(pages, name).partition("<body>")[2]
    prose = text_of(re.sub("<code>.*?</code>", "", page))
    assert re.findall(r"[a-z]\w*_\w+|\w+\(\)|[Pp]ass \w+=|\de-\d", prose) == []
    notes = [text_of(note) for note in re.findall('<p class="note"[^>]*>(.*?)</p>', page) if "analyst" not in note]
    assert len(notes) == len(set(notes)) and prose.count("In brackets") == 1
    assert page.count("<sup>") < page.count("<td") / 5


@pytest.mark.parametrize("name", ["hostile", "survival", "test", "backtest"])
def test_the_references_are_those_that_are_cited(pages, name):
    page = read(pages, name)
    cited = list(dict.fromkeys(map(int, re.findall(r"\d{4} \[(\d+)\]", methods(page)))))
    assert cited == list(range(1, page.partition('id="references"')[2].count("<li>") + 1))


@pytest.mark.parametrize("name", ["hostile", "survival", "test", "backtest"])
def test_the_opening_states_only_what_the_tables_show(pages, name):
    page = read(pages, name)
    stated = re.findall(r"(\S+) \(95% interval (\S+) to (\S+)\)", text_of(section(page, "in-short")))
    assert stated and all(f">{value} [{low}, {high}]" in page for value, low, high in stated)


def test_a_survival_report_explains_its_counts(pages):
    page, (_, outcome) = read(pages, "survival"), followed(200)
    horizon = np.quantile(outcome["time"], 0.6).round(1)
    n_by_then = np.count_nonzero(outcome["event"] & (outcome["time"] <= horizon))
    opening = text_of(section(page, "in-short"))
    assert f"{np.count_nonzero(outcome['event'])} events" in opening and "for predicting relapse" in opening
    assert f"{n_by_then} came by {horizon:g} years" in opening and "events by the horizon" in page
    assert page.count("Whether the risks are of the right size") == 2 and "observed risk" in page


def test_a_diagnostic_test_leads_with_its_counts(written):
    truth, result = np.repeat([1, 1, 0, 0], [26, 4, 7, 63]), np.repeat([1, 0, 1, 0], [26, 4, 7, 63])
    page = written(ex.Evaluation.from_predictions(truth, y_pred={"new": result, "old": np.roll(result, 5)}))
    rows = [text_of(row) for row in re.findall("<tr>(<td.*?)</tr>", page)]
    for row, (name, counts) in zip(rows, [("Sens", "26/30"), ("Spec", "63/70"), ("Posi", "26/33"), ("Nega", "63/67")]):
        assert row.startswith(name) and f"({counts})" in row
    assert rows[6].startswith("Diagnostic odds ratio 58.50 ")
    assert "Differences in sensitivity" in page and "Differences in specificity" in page


def test_the_participants_have_their_missing_values(pages):
    n_missing = int(FRAME.b.isna().sum())
    table = text_of(section(read(pages, "hostile"), "participants"))
    assert f"missing {n_missing} ({n_missing / len(Y):.1%})" in table and f"c {np.median(X[:, 2]):.3g} (" in table


def test_the_checklist_claims_only_what_the_page_shows(written):
    def linked(result, **options):
        rows = re.findall("<tr>(<td.*?)</tr>", section(written(result, checklist="tripod+ai", **options), "checklist"))
        assert len(rows) == 19 and all(("href" in row) != ("to write" in row) for row in rows)
        return {text_of(row).split()[0] for row in rows if "href" in row}

    risk = 1 / (1 + np.exp(-X[:, 0]))
    result, always = ex.Evaluation.from_predictions(Y, y_proba=risk), {"12a", "12e", "20a", "21", "23a"}
    assert linked(result) == always
    assert linked(result.at_threshold(0.3), by=SEX, X=X) == {*always, "14", "15", "20b"}
    assert linked(result.recalibrate().evaluation) == {*always, "12f", "24"}
    assert linked(ex.evaluate(GaussianNB(), X, Y, groups=np.arange(len(Y)) % 3, cv=3)) == {*always, "12c", "12d", "23b"}
    with pytest.raises(ValueError, match="checklist must be"):
        written(result, checklist="tripod")


def test_the_methods_are_true_of_the_run(pages, written):
    grouped = methods(read(pages, "hostile"))
    assert all(words in grouped for words in ("3-fold", "Each group stayed", "Tuning within", "Newcombe"))
    shuffled = ex.evaluate(
        Ridge(), X, X[:, 0] + Y, groups=GROUPS, cv=KFold(3, shuffle=True), scoring="mae", allow="group_overlap"
    )
    divided = methods(written(shuffled))
    assert "both sides" in divided and not any(words in divided for words in ("stayed", "Tuning", "Holm"))
    assert "For mean absolute error, the estimate is the mean of the splits' values." in divided
    assert "For calibration intercept and calibration slope, the estimate is from the held-out" in divided
    left_out = methods(written(ex.evaluate(Ridge(), X[::4], X[::4, 0], cv=LeaveOneOut())))
    assert re.search(
        r"(R²[^.]*|Except for mean absolute error), the estimate is from the held-out predictions", left_out
    )
    fixed = methods(written(ex.Evaluation.from_predictions(X[:, 0], y_pred=X[:, 1])))
    assert "not refitted" in fixed and "Nadeau" not in fixed


def test_the_methods_are_grouped_by_topic_and_name_only_the_bands_that_are_drawn(pages):
    text = methods(read(pages, "hostile"))
    places = [text.index(f"{topic}. ") for topic in ("Design", "Estimates", "Standard errors", "Intervals", "Software")]
    assert places == sorted(places) and places[3] < text.index("Newcombe") < places[4]
    assert "band around net benefit" in text
    without_risks = methods(read(pages, "test"))
    assert "band around a share" in without_risks and "net benefit" not in without_risks


def test_every_measure_has_a_usual_name():
    names = [usual_name(Measure(definition), name) for name, definition in MEASURES.items()]
    assert "AUC" in names and not any("_" in name for name in names)


def test_python_is_set_apart_and_users_words_are_kept():
    remedy = "Pass cv=GroupKFold(n_splits=5), or groups= to ex.evaluate. Don't use <b>'roc_auc'</b>."
    assert with_code(remedy) == (
        "Pass <code>cv=GroupKFold(n_splits=5)</code>, or <code>groups=</code> to <code>ex.evaluate</code>. "
        "Don&#x27;t use &lt;b&gt;<code>&#x27;roc_auc&#x27;</code>&lt;/b&gt;."
    )
    message = "ppv is low. The roc_auc of f1 is 6.11e-07, with the column 'r2'."
    assert with_usual_names(message, ["f1"]) == (
        "Positive predictive value is low. The AUC of f1 is 6.11 × 10⁻⁷, with the column 'r2'."
    )


@pytest.mark.parametrize("scoring", ["roc_auc", ["accuracy", "brier"]])
def test_the_report_of_a_bootstrap(scoring, written):
    result = ex.bootstrap_validate(LogisticRegression(), X, Y, scoring=scoring, cv=20, groups=GROUPS, random_state=0)
    page = written(pickle.loads(pickle.dumps(result)), X=X, outcome="relapse", checklist="tripod+ai")
    first = result if scoring == "roc_auc" else result["accuracy"]
    assert f"{first.optimism_corrected:.3f} [" in page and "Corrected for optimism" in page and "<img" in page
    assert "whole groups" in methods(page) and "Harrell" in methods(page)


@pytest.mark.filterwarnings("ignore:There is no optimism-corrected")
def test_the_corrected_curve_exposes_an_overfitted_model():
    features, y = two_classes(150, prevalence=0.5)
    noisy = np.hstack([features, np.random.default_rng(0).normal(size=(150, 25))])
    run = ex.bootstrap_validate(LogisticRegression(C=10), noisy, y, scoring="brier", cv=30, random_state=0)._run
    curve = corrected_curve(run.record, run.risks)
    apparent, corrected = (np.interp([0.1, 0.9], curve.risk, values) for values in (curve.apparent, curve.corrected))
    assert np.abs(apparent - [0.1, 0.9]).max() < 0.07 and corrected[0] > 0.17 and corrected[1] < 0.87


# Frames give the pages their true widths, and let a script outside them measure. 658 pixels is the text width of A4.
MEASURE_FRAMES = """<script>
function measure(frame) {
  const page = frame.contentDocument, width = frame.contentWindow.innerWidth;
  if (frame.width == 658) for (const rule of page.styleSheets[0].cssRules) if (rule.media)
    rule.media.mediaText = rule.media.mediaText == 'print' ? 'all' : 'not all';
  const clipped = [...page.querySelectorAll('table, td, th')].filter(
    e => e.getBoundingClientRect().right > width + 1 || e.scrollWidth > e.clientWidth + 1);
  const broken = [...page.images].filter(image => !image.naturalWidth);
  return [page.title, page.documentElement.scrollWidth > width, clipped.length, broken.length];
}
onload = () => document.body.append('RESULT' + JSON.stringify([...frames_.children].map(measure)) + 'END');
</script>"""


def test_in_chromium_no_table_is_clipped_and_no_page_scrolls_sideways(pages, tmp_path):
    browser = shutil.which("chromium") or shutil.which("google-chrome") or pytest.skip("Chromium is not installed")
    too_wide = tmp_path / "wide.html"  # to show that the measurement can fail
    too_wide.write_text(read(pages, "test").replace("</style>", "td { min-width: 500px }</style>"), encoding="utf-8")
    frames = [(path, width) for path in pages.values() for width in (340, 658, 760, 1200)] + [(too_wide, 760)]
    markup = "".join(f'<iframe src="{path.as_uri()}" width="{width}" height="900"></iframe>' for path, width in frames)
    (tmp_path / "frames.html").write_text(f'<div id="frames_">{markup}</div>{MEASURE_FRAMES}')
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --dump-dom"
    flags += " --disable-component-update --disable-sync --allow-file-access-from-files"
    command = [browser, *flags.split(), f"--user-data-dir={tmp_path / 'profile'}"]
    command += ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    shown = subprocess.run([*command, (tmp_path / "frames.html").as_uri()], capture_output=True, text=True, timeout=120)
    *measured, control = json.loads(re.search(r"RESULT(\[\[.*\]\])END", shown.stdout)[1])
    assert measured == [["Model evaluation", False, 0, 0]] * (len(frames) - 1)
    assert control[1] and control[2]


class FailsWithoutTheFirstRow(GaussianNB):
    def fit(self, X, y):
        if 0 not in X.index:
            raise RuntimeError("no")
        return super().fit(X, y)


@pytest.mark.filterwarnings("ignore")
def test_failed_fits_and_thresholds_are_part_of_every_account(written):
    result = ex.evaluate({"m": FailsWithoutTheFirstRow()}, pd.DataFrame(X), Y, cv=KFold(2), error_score=np.nan)
    assert f"the results of m are from only {len(Y) // 2} of those rows" in section(written(result), "in-short")
    cut = result.at_threshold(0.3)
    for answer in (cut.estimate("sensitivity"), cut.summary("sensitivity"), cut.best("sensitivity")):
        assert "probability of 0.3 or more" in answer.explain() and "1 of 2 fits failed" in answer.explain()


def test_the_page_is_true_of_reversed_risks_ordered_grades_and_named_methods(written):
    risk = LogisticRegression().fit(X, Y).predict_proba(X)[:, 1].clip(0.01, 0.99)
    assert "too extreme" not in written(ex.Evaluation.from_predictions(Y, y_proba=1 - risk))
    grade = pd.Categorical.from_codes(np.arange(len(Y)) % 3, ["low", "mid", "high"], ordered=True)
    result = ex.Evaluation.from_predictions(Y, y_proba=risk)
    page = written(result, X=pd.DataFrame({"grade": grade}), method={"observed_expected_ratio": "percentile"})
    assert re.findall(r"low|mid|high", text_of(section(page, "participants"))) == ["low", "mid", "high"]
    assert "percentile" in methods(page)
    assert "at least what the design implies" not in result.estimate("observed_expected_ratio").explain()


def test_columns_that_encode_the_groups_do_not_name_them(tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"age": rng.random(300), "patient": [f"Smith{i // 25}" for i in range(300)]})
    encoder = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["patient"]), remainder="passthrough")
    model = make_pipeline(encoder, SelectKBest(k=5), LogisticRegression())
    result = ex.evaluate(model, X, rng.integers(2, size=300), groups=X.patient, cv=3, refit=True)
    result.to_html(tmp_path / "report.html")
    assert "Smith" in str(result.selected_features()) and "Smith" not in (tmp_path / "report.html").read_text("utf-8")
