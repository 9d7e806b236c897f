"""The input as a library, from which a linker takes only what the jobs reach."""
