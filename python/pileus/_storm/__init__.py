"""Storms, runs and studies, over pileus/storm.h."""
