"""What every run of a spider shares: starting it, checking its settings, and ending it."""
