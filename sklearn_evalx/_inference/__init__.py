"""How an estimate, its interval and a test are made. Four questions are asked in turn, each in one place.

1. Pooling (`_pooling`): how do the splits' predictions become one estimate?
2. Units (`_units`): what is drawn at random?
3. Variance (`variance`): how far would the estimate move on new units?
4. Interval (`intervals`): which bounds follow from that variance, for this kind of measure?

`_designs` chooses among the answers, and `_published` holds the methods that users can name. Each answer comes with
a `Method`, which is all that `explain()` and the report know of it.
"""
