"""Puts jobs on a database that has been migrated: reads it, plans what differs, and applies that."""
