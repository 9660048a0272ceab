"""All stored data, and all SQL: a module for each kind of record, on SQLite or PostgreSQL."""
