"""Deployment operations: initialization, serving, backups and account data."""
