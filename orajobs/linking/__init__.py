"""Reads a folder from its jobs outward, and writes the scripts that install just those."""
