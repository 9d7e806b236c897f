import typer


def export_script() -> None:
    """Print a script for SQL*Plus or SQLcl that saves Oracle's jobs, their history and the source of what they use."""
    from orajobs.exports import sqlplus_script

    typer.echo(sqlplus_script.export_script(), nl=False)
