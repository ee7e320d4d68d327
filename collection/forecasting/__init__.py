"""What it will cost to finish, and which values a crowd cannot fill.

    outlook = forecast(turns, target, rng)

`turns` is the campaign's task log, oldest first. `dry_values` needs only the workers' tallies, so it can run
at every time point. Seed `rng` alike each time, so that a page changes only when the answers do.
"""

from collection.forecasting.outlook import Forecast, ValueForecast, forecast
from collection.forecasting.richness import coverage
from collection.forecasting.supply import dry_values
from collection.forecasting.task_log import EarlierEntities, LoggedTask
