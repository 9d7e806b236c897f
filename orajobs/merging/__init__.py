"""Makes one object of a script's and a dump's. The dump wins wherever it says something."""
