"""From a study file to a stored session: settings, plan, runner and store."""
