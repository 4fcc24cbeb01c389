"""The rows of a query, from a SQLite or DuckDB file or from a database server."""
