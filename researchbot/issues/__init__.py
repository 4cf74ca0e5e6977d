"""What issues say, and how they reach GitHub exactly once."""
