"""Every constant of inference that was set by a study, each with that study. A test fails if one changes."""

import math

from .._measures._definition import FoldSize

# The rows of its rarest class that each fold needs, for the mean over folds to be unbiased. `benchmarks/folds.py`
# measures the bias on either side of each.
ROWS_PER_FOLD = {
    FoldSize.ANY: 0,
    FoldSize.BOTH_CLASSES: 1,
    FoldSize.UNKNOWN: 100,  # as for a ratio of ours; smaller folds are tried
    FoldSize.SMOOTH_RATIO: 25,
    FoldSize.BEST_CUT: 60,
    FoldSize.LARGE: 100,
    FoldSize.LONG_TAIL: 200,
    FoldSize.NONE_SUFFICES: math.inf,
}

# The variance for refitting. All three were set by `benchmarks/refitting.py`, on the tuning half of the populations and
# on pure noise. Refitting adds this many times the variance between repeats,
REFITTING_PER_CHANGE = 2.25
# but at most this many times the variance that the rows show.
REFITTING_LIMIT = 1.5
# Where each row is tested once, and there is no variance between repeats, it adds this share of the rows' variance.
REFITTING_WITHOUT_REPEATS = 0.5

# Under leave-one-out every row moves every other's prediction, and on pure noise that doubles the variance. Set by
# `benchmarks/coverage.py --part designs,compare`, in which 0.5 covers too little and 1.5 halves the power.
REFITTING_LEAVING_ONE_OUT = 1.0

# With two crossed factors, repeats show little of what refitting adds to a difference, which is at least this share of
# the rows' variance. Set by `benchmarks/related.py --part refitted`, on its tuning half.
REFITTING_OF_CROSSED = 1.0

# With fewer rows than this for each column, the default is five repeats of ten folds. Set by
# `benchmarks/designs.py --part folds`, on the tuning half of the populations.
FEW_ROWS_PER_COLUMN = 5

# Correlated columns pass a cut together, so false discoveries come in bursts. Without this factor on the q-values of
# `StabilitySelector`, their rate is 0.11 where 0.1 was asked for. Set by `benchmarks/signatures.py`, on its tuning
# half.
Q_VALUE_MARGIN = 1.2

# The number of terms in the cosine-series variance in time. All three were set by `benchmarks/in_time.py`, on its first
# seeds. There is one term for so many independent times,
INDEPENDENT_TIMES_PER_COSINE = 4
# as judged by the autocorrelation of the means of blocks of these sizes,
COSINE_BLOCKS = (1, 4, 16)
# where that of blocks counts only if it is so many standard errors above 0.
COSINE_CLEAR_CORRELATION = 2.0

# With few errors the data cannot show their own design effect, so the effect that the design alone implies gets the
# weight of this many errors. Set by the cells with groups of `benchmarks/coverage.py`.
PRIOR_ERRORS = 1.0

# Fewer rows show less of a long tail of losses. Set by the cells with skewed errors of `benchmarks/coverage.py`.
ROWS_FOR_A_TAIL = 50

# With fewer rows in the rarer class, DeLong's test rejects too often. Set by `benchmarks/coverage.py`.
FEWEST_FOR_DELONG = 10

# The noise under which `best` chooses a model, in standard errors. At 1, the choice is as if made on half the rows,
# which costs a clear winner too much. Set by `benchmarks/clinical.py --part winner`.
SELECTION_NOISE = 0.7

# Resamples understate how much the fitted model itself varies. Without this factor on the interval of
# `bootstrap_validate`, coverage is near 88%. Set by `benchmarks/clinical.py --part optimism`.
OPTIMISM_WIDENING = 1.25

# The scale of the half-normal prior on τ, the standard deviation between sites on the logit scale. Maximum likelihood
# covers too little with few sites. Set by `benchmarks/sites.py`.
SITE_PRIOR_SCALE = 1.0

# With fewer events, a site's own rows understate its variance, so that of its interval is used if it is larger. Set by
# `benchmarks/clinical.py --part sites`.
FEWEST_EVENTS_AT_A_SITE = 10

# The gap between the optimism-corrected and the out-of-bag value at which `bootstrap_validate` warns, as a share of the
# way from no information to the ideal. The regressions of `benchmarks/clinical.py --part optimism` stay inside it.
MEMORISING_GAP = 0.15


# A learning curve need not follow a − b / √n. The forecast's standard deviation from that cause is taken to be this
# share of the forecast gain. Set by `benchmarks/learning.py`, on the tuning half of the populations.
CURVE_SHAPE_ERROR = 0.3
