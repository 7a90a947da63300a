"""What moot establishes without a model."""
