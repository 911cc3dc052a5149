"""Fetching, preparing and running the pretrained models."""
