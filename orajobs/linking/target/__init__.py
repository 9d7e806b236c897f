"""Linking for a database that has tables, routines or jobs already."""
