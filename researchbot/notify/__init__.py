"""What people are told: the outbox, and the channels that it is sent through."""
