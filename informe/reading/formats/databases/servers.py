"""The rows of a query to a database server, through SQLAlchemy.

A driver's exception may quote the password. So only its text goes on, with the password hidden, and each
refusal is raised outside the handler, where it does not keep that exception as its context.
"""

import os
from collections.abc import Generator, Iterator
from contextlib import closing, suppress

import sqlalchemy
from sqlalchemy.exc import ArgumentError, NoSuchModuleError

from informe.reading.formats.databases.batches import BATCH_ROWS, Batch, DatabaseError, batch_of, complaint
from informe.urls import HIDDEN, passwords_in

PASSWORD_VARIABLE = "INFORME_CLAVE_BD"
_VARIABLES_OF_DRIVERS = ("PGPASSWORD", "MYSQL_PWD")
_WITH_READ_ONLY_TRANSACTIONS = ("postgresql", "mysql", "mariadb", "oracle")
_SECONDS_TO_CONNECT = "20"


def server_batches(address: str, sql: str, name: str) -> Generator[Batch, None, None]:
    """Yield a query's rows from a cursor on the server, in a transaction that is never committed."""
    url, is_connected = _url(address), False
    try:
        with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect() as connection:
            is_connected = True
            if url.get_backend_name() in _WITH_READ_ONLY_TRANSACTIONS:
                connection.exec_driver_sql("SET TRANSACTION READ ONLY")
            read = _psycopg_batches if connection.dialect.driver == "psycopg" else _any_drivers_batches
            yield from read(connection, sql)
        return
    except MemoryError:
        raise
    except Exception as error:  # each driver has its own kinds, and SQLAlchemy wraps only some
        lacks_driver = isinstance(error, ImportError | NoSuchModuleError)
        detail = complaint(_without_secrets(str(getattr(error, "orig", None) or error), address))
    if lacks_driver:
        raise DatabaseError("database_driver_missing", scheme=url.drivername, detail=detail)
    if not is_connected:
        raise DatabaseError("database_unreachable", name=name, detail=detail)
    raise DatabaseError("query_failed", name=name, detail=detail)


def _psycopg_batches(connection: sqlalchemy.Connection, sql: str) -> Iterator[Batch]:
    """Fetch through the driver's own named cursor, since SQLAlchemy's rows would triple the time."""
    with closing(connection.connection.cursor("informe")) as cursor:
        cursor.execute(sql)
        while rows := cursor.fetchmany(BATCH_ROWS):
            yield batch_of([column[0] for column in cursor.description], rows)


def _any_drivers_batches(connection: sqlalchemy.Connection, sql: str) -> Iterator[Batch]:
    """Fetch through SQLAlchemy. With no parameters, a % or a colon in the query is only text."""
    streaming = {"yield_per": BATCH_ROWS, "no_parameters": True}
    with connection.exec_driver_sql(sql, execution_options=streaming) as result:
        for rows in result.partitions(BATCH_ROWS):
            yield batch_of(list(result.keys()), rows)


def database_name(address: str) -> str:
    """Return the name of a URL's database or, if it names none, that of its kind."""
    url = _url(address)
    return (url.database or "").partition(";")[0] or url.get_backend_name()


def _url(address: str) -> sqlalchemy.URL:
    """Parse a URL, and add the environment's password and PostgreSQL's defaults where it lacks them."""
    url = None
    with suppress(ArgumentError, ValueError):
        url = sqlalchemy.make_url(address)
    # After a stray @ or /, part of the password would be taken for the server's name or the database's.
    if url is None or "@" in f"{url.host}{url.database}" or _has_stray_at(address, url):
        raise DatabaseError("database_url_invalid")
    if not any(passwords_in(address)) and (password := os.environ.get(PASSWORD_VARIABLE)):
        url = url.set(username=url.username or "", password=password)
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    if url.drivername.startswith("postgresql+psycopg") and "connect_timeout" not in url.query:
        url = url.update_query_dict({"connect_timeout": _SECONDS_TO_CONNECT})
    return url


def _has_stray_at(address: str, url: sqlalchemy.URL) -> bool:
    """Tell whether a URL with a password has an @ besides the user's and the one that ends the password."""
    return url.password is not None and address.split(":", 2)[2].count("@") > 1


def _without_secrets(text: str, address: str) -> str:
    from_environment = (os.environ.get(name, "") for name in (PASSWORD_VARIABLE, *_VARIABLES_OF_DRIVERS))
    for secret in sorted({*passwords_in(address), *from_environment} - {""}, key=len, reverse=True):
        text = text.replace(secret, HIDDEN)
    return text
