import pytest
from applications import FROM

import orajobs as api


@pytest.fixture
def load(cluster, library_dsn):
    """Translates as of long ago, loads under ON_ERROR_STOP, and gives the database."""

    def loaded(text, **options):
        translation = api.translate(text=text, to="postgres", jobs_only=True, no_library=True, from_=FROM, **options)
        assert "ERROR" not in cluster.psql(library_dsn, translation.script)
        return library_dsn

    return loaded
