"""The methods of an Evaluation that compare its models."""

from typing import Any

from .._analysis._measures import resolve
from .._analysis._ranking import Best, best
from .._inputs import check_level
from .._report._doubts import marked
from .._report.tables._captions import context_methods
from .._report.tables._comparison import comparison_table, rank_table
from .._table import Table
from .._utils._typing import Data
from ._stored import Stored


class Comparisons(Stored):
    def compare(
        self,
        measure: Any,
        *,
        reference: str | None = None,
        margin: float | None = None,
        by: Data = None,
        level: float = 0.95,
        method: str = "auto",
        lags: int | None = None,
        **options: Any,
    ) -> Table:
        """Test the differences between models, each with its interval.

        Under resampling it tests the procedures, at this number of rows. On one test set it tests the fitted models.

        Parameters
        ----------
        measure : str or callable
            The name of a measure, or a function.
        reference : str, optional
            Take each model minus this one, in place of every pair.
        margin : float, optional
            The largest difference that does not matter. It adds a ``verdict`` on the first model: ``'equivalent'``,
            ``'better'``, ``'worse'``, ``'not worse'`` or ``'inconclusive'``, whichever its interval fits first.
        by : array-like, optional
            Compare within each subgroup, as in :meth:`summary`. ``pvalue_interaction`` then tests whether the
            difference is the same in all.
        level : float, default=0.95
            The confidence level.
        method : str, default='auto'
            A published test in place of ours: ``'mcnemar'``, ``'delong'`` or ``'bootstrap'`` on a test set;
            ``'nadeau_bengio'``, ``'influence'``, ``'paired_t_5x2'`` or ``'combined_f_5x2'`` under resampling;
            ``'newey_west'`` or ``'diebold_mariano'`` in time.
        lags : int, optional
            For ``'newey_west'``, as in :meth:`estimate`. For ``'diebold_mariano'``, the forecast's steps ahead, less
            one; by default 0.
        **options
            The measure's options, such as ``average='macro'``.

        Returns
        -------
        Table
            One record for each pair: ``measure``, ``model_a``, ``model_b``, the ``difference`` a − b with ``low`` and
            ``high``, ``pvalue``, ``pvalue_holm``, ``level``, ``test``, ``no_skill``, and the counts of :meth:`summary`.

        See Also
        --------
        rank : Which of many models could be the best.

        References
        ----------
        .. [1] Holm S (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of
           Statistics 6(2), 65-70.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> y = [0, 1] * 50
        >>> result = Evaluation.from_predictions(y, y_pred={"old": y[:80] + [0] * 20, "new": y[:98] + [0] * 2})
        >>> result.compare("accuracy", reference="old", margin=0.02)["verdict"]
        ['better']
        """
        (name, resolved), level = resolve(self._record, measure, options), check_level(level)
        choices: dict[str, Any] = {"reference": reference, "margin": margin, "by": by, "method": method, "lags": lags}
        return self._table(
            lambda whole: comparison_table(whole.record, whole.held_out, name, resolved, level, **choices),
            resolved.reading.horizon,
        )

    def rank(self, measure: Any, *, level: float = 0.95, **options: Any) -> Table:
        """List the models from the best down, and say which of them could be the best.

        Parameters
        ----------
        measure : str or callable
            The name of a measure, or a function.
        level : float, default=0.95
            The confidence level.
        **options
            The measure's options, such as ``average='macro'``.

        Returns
        -------
        Table
            One record for each model: ``model``, ``estimate``, ``low``, ``high``, ``rank``, ``could_be_best``,
            ``measure`` and ``level``.

        See Also
        --------
        best : The winner's performance, corrected for having been chosen.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> y = [0, 1] * 50
        >>> result = Evaluation.from_predictions(y, y_pred={"old": y[:80] + [0] * 20, "new": y[:98] + [0] * 2})
        >>> result.rank("accuracy")["model"]
        ['new', 'old']
        """
        (name, resolved), level = resolve(self._record, measure, options), check_level(level)
        return self._table(
            lambda whole: rank_table(whole.record, whole.held_out, name, resolved, level),
            resolved.reading.horizon,
        )

    def best(self, measure: Any, *, level: float = 0.95, **options: Any) -> Best:
        """Name the winner, and correct its performance for having been chosen, by a method of our own.

        Parameters
        ----------
        measure : str or callable
            The name of a measure, or a function.
        level : float, default=0.95
            The confidence level.
        **options
            The measure's options, such as ``average='macro'``.

        Returns
        -------
        Best
            The ``model``, and its corrected ``estimate`` with an interval.

        See Also
        --------
        rank : All the models in order.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> y = [0, 1] * 50
        >>> result = Evaluation.from_predictions(y, y_pred={"old": y[:80] + [0] * 20, "new": y[:98] + [0] * 2})
        >>> result.best("accuracy").model
        'new'
        """
        whole, name, resolved = self._for_measure(measure, options)
        context = context_methods(whole.record, [resolved])
        return marked(best(whole.record, whole.held_out, name, resolved, check_level(level), context), self._doubts)
