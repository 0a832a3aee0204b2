"""Stationeers spawn data."""
