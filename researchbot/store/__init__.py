"""The data folder, and what every feature stores with: whole files, locks and Redis."""
