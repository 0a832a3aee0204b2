"""Webhooks: what each wants, where it stands in the feed, and sending its messages."""
