"""An interrogation at the terminal."""
