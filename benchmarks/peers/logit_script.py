"""A logistic report scripted on statsmodels, with Wald intervals: TABLE.csv REPORT.html RESULT.json"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from statsmodels.formula.api import logit

table_path, report_path, result_path = map(Path, sys.argv[1:])
table = pd.read_csv(table_path)
predictors = table.columns.drop("y")
fit = logit(f"y ~ {' + '.join(predictors)}", table).fit(disp=False)

design, outcome, chance = fit.model.exog, fit.model.endog, fit.predict()
odds_ratios = np.exp(fit.conf_int().assign(estimate=fit.params))
leverage = chance * (1 - chance) * np.einsum("ij,ij->i", design @ fit.cov_params().to_numpy(), design)
ranked = np.argsort(chance)[::-1]
thinned = slice(None, None, len(table) // 500 + 1)
tenths = np.array([[chance[rows].mean(), outcome[rows].mean()] for rows in np.array_split(ranked, 10)]).T
plots = {
    "Odds ratios": (odds_ratios["estimate"], odds_ratios.index),
    "ROC": ((1 - outcome[ranked]).cumsum()[thinned], outcome[ranked].cumsum()[thinned]),
    "Calibration": tenths,
    "Binned residuals": (tenths[0], tenths[1] - tenths[0]),
    "Influence": (leverage[thinned], (outcome - chance)[thinned]),
    "Predictions": (table["x1"][thinned], chance[thinned]),
}

with report_path.open("w", encoding="utf-8") as report:
    report.write(fit.summary().as_html())
    for shown in (table.describe(), odds_ratios, pd.crosstab(outcome, chance > 0.5)):
        report.write(shown.to_html())
    for title, points in plots.items():
        figure = Figure(layout="constrained")
        figure.add_subplot(title=title).plot(*points, "o")
        figure.savefig(report, format="svg")

in_column_order = [
    "Intercept",
    *(name for each in predictors for name in fit.params.index if name.split("[")[0] == each),
]
result_path.write_text(json.dumps({"numbers": fit.params[in_column_order].tolist()}))
