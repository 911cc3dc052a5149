"""Text processing and local models. This package does not import Django."""
