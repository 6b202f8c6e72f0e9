"""The statistics, as tables."""

from collections.abc import Iterator

from coplay.analysis.comparisons import Comparisons, Statistic
from coplay.analysis.measures import MEASURES, Results
from coplay.analysis.report.content import NOTHING, Item, Table, number, p_value
from coplay.analysis.robust import RESAMPLES

MAIN_MEASURE = "normalised_distance"


def inference(results: Results, comparisons: Comparisons) -> Iterator[Item]:
    yield from comparisons.remarks
    if not comparisons.rows:
        return
    yield (
        "The main measure is normalised distance. The others are closely related to it, and no p "
        "or interval is corrected for the number of tests."
    )
    if results.cohort.kind.simulated_partner and len(results.conditions) > 1:
        yield (
            "A simulated cohort has the same partners in every condition. The tests treat the "
            "conditions as independent groups, as they will be with people."
        )
    if any(row.test == "as_wrs2_1.1.7" for row in comparisons.rows):
        yield (
            "The groups are unequal, so R's WRS2 1.1.7 would print other ANOVA results, which "
            "change with the order of the groups. These follow the published method, and "
            "statistics.csv has both."
        )
    for measure in MEASURES:
        rows = [row for row in comparisons.rows if row.measure == measure]
        for table in (_tests(rows), _differences(rows), _changes(rows), _normality(rows)):
            if table.rows:
                caption = f"{results.label(measure)}: {table.caption}"
                yield table._replace(caption=caption, folded=measure != MAIN_MEASURE)


def _tests(rows: list[Statistic]) -> Table:
    anova = {row.effect: row for row in rows if row.test == "robust_mixed_anova"}
    bootstrap = {row.effect: row for row in rows if row.test == "bootstrap"}
    table = []
    for effect in bootstrap | anova:
        cells = [NOTHING] * 3
        if test := anova.get(effect):
            cells = [number(test.statistic, 4), f"{test.df1:g}, {test.df2:.2f}", p_value(test.p)]
        resampled = p_value(bootstrap[effect].p, 1 / RESAMPLES) if effect in bootstrap else NOTHING
        table.append([effect.replace(":", " × "), (anova | bootstrap)[effect].n, *cells, resampled])
    caption = "the robust mixed ANOVA on 20% trimmed means, and the bootstrap tests."
    return Table(caption, ["Effect", "n", "F", "df", "p", "Bootstrap p"], table)


def _differences(rows: list[Statistic]) -> Table:
    differences = [row for row in rows if row.test == "trimmed_mean_difference"]
    sizes = [row for row in rows if row.test == "robust_d"]
    table = [
        [f"{row.condition} − {row.versus}", row.block, _interval(row), _interval(d)]
        for row, d in zip(differences, sizes, strict=True)
    ]
    header = ["Conditions", "Test block", "Difference of trimmed means", "Robust d"]
    return Table("effect sizes, with 95% intervals.", header, table)


def _changes(rows: list[Statistic]) -> Table:
    table = [[r.condition, r.block, _interval(r)] for r in rows if r.test == "trimmed_mean_change"]
    caption = "each participant's change from the first test block to the last, with 95% intervals."
    return Table(caption, ["Condition", "Test blocks", "Trimmed mean of the changes"], table)


def _normality(rows: list[Statistic]) -> Table:
    table = [
        [row.condition, row.block, row.n, number(row.statistic), p_value(row.p)]
        for row in rows
        if row.test == "shapiro_wilk"
    ]
    caption = "Shapiro-Wilk's test of normality. A cell whose values are all equal has none."
    return Table(caption, ["Condition", "Test block", "n", "W", "p"], table)


def _interval(row: Statistic) -> str:
    estimate, low, high = map(number, (row.statistic, row.low, row.high))
    return estimate if low == NOTHING else f"{estimate} [{low}, {high}]"
