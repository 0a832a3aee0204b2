"""What is stored, published, taken in and shown. Data only."""
