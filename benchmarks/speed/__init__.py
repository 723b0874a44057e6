"""Timings of every job, through the command line and the app."""
