"""The engine over memory and a made-up clock: scripted games, summaries and forecasts."""
