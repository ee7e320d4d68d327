"""What it will cost to finish, and which values a crowd cannot fill.

    outlook = forecast(turns, quotas, collected, rng, keeps_surplus=policy.keeps_surplus)

`turns` is the campaign's task log, oldest first: one `LoggedTask` for each answer, repeat or pass. The result,
a `Forecast`, is None while there are too few answers. At each time point, `dry_values` gives the values
that have run dry from the workers' tallies alone. Seed `rng` alike each time to keep a page steady.
"""

from collection.forecasting.outlook import Forecast, ValueForecast, forecast
from collection.forecasting.richness import coverage
from collection.forecasting.supply import dry_values
from collection.forecasting.task_log import LoggedTask

__all__ = ["Forecast", "LoggedTask", "ValueForecast", "coverage", "dry_values", "forecast"]
