"""What has spawned and what became of it: folding the steps' ledgers, and asking the result."""
