"""The methods of an Evaluation that look at performance by subgroup or site."""

from typing import Any

from .._analysis._breakdown import Part, subgroup_parts
from .._analysis._confounding import Confounding, confounding
from .._analysis._measures import resolve_all
from .._inputs import check_count, check_flag, check_level
from .._report._doubts import marked
from .._report.tables._gaps import default_gap_measures, gaps_table
from .._report.tables._sites import meta_analysis
from .._report.tables._slices import slices_table
from .._table import Table
from .._utils._typing import Data
from ..stats import MetaAnalysis
from ._stored import Stored


class Subgroups(Stored):
    def gaps(
        self,
        measures: Any = None,
        *,
        by: Data,
        reference: Any = None,
        ratio: bool = False,
        level: float = 0.95,
        **options: Any,
    ) -> Table:
        """Test how each subgroup's performance differs from that of a reference subgroup.

        Parameters
        ----------
        measures : str, callable, list or dict, optional
            For an event, the default is the selection rate, sensitivity, the false-positive rate, PPV, AUC and the
            observed/expected ratio, as far as the predictions allow. Otherwise it is the measures of ``scoring``.
        by : array-like of shape (n,) or (n, n_columns)
            The subgroup of each row, as in :meth:`summary`. One patient's rows may fall in several.
        reference : label, optional
            A value of the ``subgroup`` column of :meth:`summary`. By default, the subgroup with the most rows.
        ratio : bool, default=False
            Give each subgroup's value over the reference's, in place of the difference.
        level : float, default=0.95
            The confidence level.
        **options
            Options for the ``measures`` that are named, such as ``average='macro'``.

        Returns
        -------
        Table
            One record for each subgroup but the reference, each measure and each model: ``subgroup``, ``measure``,
            ``model``, ``difference`` or ``ratio``, ``low``, ``high``, ``pvalue``, ``pvalue_holm``, ``reference``,
            ``estimate``, ``reference_estimate``, ``level``, and the subgroup's counts.

        See Also
        --------
        summary : Each subgroup's own values, with ``by``.
        weak_slices : Search for subgroups that you did not think of.

        Notes
        -----
        A subgroup needs 10 rows, 3 groups if there are groups, and 5 of the rows that the measure rests on, such as the
        events for sensitivity. Otherwise its gap is not estimable. Sums are refused, and so are ratios of a measure
        that can be negative.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> y, site = [0, 1] * 60, ["a"] * 40 + ["b"] * 40 + ["c"] * 40
        >>> result = Evaluation.from_predictions(y, y_pred=y[:36] + [0] * 14 + y[50:110] + [0] * 10)
        >>> [round(gap, 2) for gap in result.gaps("sensitivity", by=site, reference="a")["difference"]]
        [-0.15, -0.15]
        """
        check_flag(ratio, "ratio")
        if by is None:
            raise ValueError("by is None, and gaps are between subgroups. Pass the subgroup of each row.")
        if options and measures is None:
            raise TypeError(f"{next(iter(options))} is an option of a measure, and none is named. Pass measures too.")

        def table(whole: Part) -> Table:
            record, held_out = whole.record, whole.held_out
            if measures is None:
                named = default_gap_measures(record, held_out, ratio)
            else:
                named = resolve_all(record, measures, options)
            parts = list(subgroup_parts(record, held_out, by))
            return gaps_table(record, held_out, named, parts, reference, ratio, check_level(level))

        return self._table(table, options.get("horizon"))

    def confounding(
        self, measure: Any, model: str | None = None, *, by: Data, level: float = 0.95, **options: Any
    ) -> Confounding:
        """Find out how much of a result is explained by the batch or the site.

        A model that only recognises the batch does well overall, if the outcome is commoner in some batches. Within a
        batch it does no better than chance.

        Parameters
        ----------
        measure : str or callable
            One whose value by chance does not depend on the batch's rate, such as ``'roc_auc'``,
            ``'balanced_accuracy'`` or ``'r2'``.
        model : str, optional
            The model's name, if there are several.
        by : array-like of shape (n,) or (n, n_columns)
            The batch, site or scanner of each row.
        level : float, default=0.95
            The confidence level.
        **options
            The measure's options, such as ``average='macro'``.

        Returns
        -------
        Confounding
            Three estimates: ``overall``, ``within`` batches, and what the batch would score ``by_alone``.

        See Also
        --------
        meta_analysis : The value at each site, and what to expect at a new one.

        Notes
        -----
        It takes no clusterer and no sum. A mean over rows, such as accuracy, gains from the batch even within batches.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> y, batch = [0, 0, 0, 1] * 10 + [1, 1, 1, 0] * 10, ["a"] * 40 + ["b"] * 40
        >>> result = Evaluation.from_predictions(y, y_score=[0.2] * 40 + [0.8] * 40)
        >>> found = result.confounding("roc_auc", by=batch)
        >>> found.overall.estimate, found.within.estimate
        (0.75, 0.5)
        """
        if by is None:
            raise ValueError("by is None. Pass the batch or the site of each row.")
        return marked(confounding(*self._held_for(measure, model, options), by, check_level(level)), self._doubts)

    def weak_slices(self, X: Data, model: str | None = None, *, n: int = 5) -> Table:
        """Search for rules of one or two conditions that pick out rows with a higher loss.

        The rules are found on one half of the rows, groups or times, and judged on the other half. So on columns that
        say nothing of the errors, the table is nearly always empty. The loss is the share of wrong labels, the absolute
        error or, for a survival target, the distance of the risk from the outcome at the horizon.

        Parameters
        ----------
        X : array-like of shape (n, p)
            Anything that is known of each row, in the order of the data: numbers, categories and dates, with or
            without missing values. It need not be what the model saw.
        model : str, optional
            The model's name, if there are several.
        n : int, default=5
            The most slices to return.

        Returns
        -------
        Table
            One record for each slice: the ``rule`` in words; ``rows``, the positions of all that meet it; ``n_rows``;
            and, from the half that judged it, ``loss``, ``loss_elsewhere``, their ``difference`` with ``low`` and
            ``high``, and ``pvalue``.

        See Also
        --------
        gaps : Test subgroups that you chose beforehand.
        worst_rows : The single rows with the largest errors.

        Notes
        -----
        Each half of the data needs 20 rows. A rule has at most two conditions, and picks at least 10 rows of the half
        that is searched. Only a column's 40 commonest categories are tried. A small or slight slice can go unnoticed.
        Durations are read as days. After ``from_frame`` on a long table, ``rows`` holds its lines and ``n_rows`` counts
        IDs, and a column of ``X`` must not vary within an ID.

        Examples
        --------
        >>> import numpy as np
        >>> from sklearn_evalx import Evaluation
        >>> X = np.column_stack([np.arange(400) % 10, np.arange(400) % 7])
        >>> y = np.arange(400) // 200
        >>> result = Evaluation.from_predictions(y, y_pred=np.where(X[:, 0] > 7, 1 - y, y))
        >>> result.weak_slices(X)["rule"]
        ['x0 > 7']
        """
        name, n = self._record.model_name(model), check_count(n, "n")
        return self._table(lambda whole: slices_table(whole.held_out[name], X, n))

    def meta_analysis(
        self, measure: Any, model: str | None = None, *, by: Data = None, level: float = 0.95, **options: Any
    ) -> MetaAnalysis:
        """Pool a measure over sites, and say what to expect at the next site.

        Proportions get a binomial random-effects model, AUCs a normal one that is weighted by size, and other measures
        REML. A measure with two ends is pooled on the logit scale, and one that starts at 0 on the log scale. Only
        ``tau2`` stays on that scale.

        Parameters
        ----------
        measure : str or callable
            The name of a measure, or a function.
        model : str, optional
            The model's name, if there are several.
        by : array-like of shape (n,), optional
            The site of each row. By default, the groups are the sites.
        level : float, default=0.95
            The confidence level.
        **options
            The measure's options, such as ``average='macro'``.

        Returns
        -------
        MetaAnalysis
            The mean with its interval, the interval for a new site, and a table of the ``sites``.

        See Also
        --------
        confounding : How much of the overall value the sites explain.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> y, site = [0, 1] * 60, ["a"] * 40 + ["b"] * 40 + ["c"] * 40
        >>> result = Evaluation.from_predictions(y, y_pred=y[:36] + [0] * 14 + y[50:110] + [0] * 10)
        >>> result.meta_analysis("sensitivity", by=site).sites["estimate"]
        [0.9, 0.75, 0.75]
        """
        return marked(meta_analysis(*self._held_for(measure, model, options), by, check_level(level)), self._doubts)
