"""The harness's own connection to a contender's database."""

import itertools

import psycopg

_copy_numbers = itertools.count()


class Database:
    def __init__(self, url, kept=()):
        """The tables `kept` are never emptied, saved or restored."""
        self.url, self._kept = url, list(kept)
        self.connection = psycopg.connect(url, autocommit=True)
        self.run = self.connection.execute

    def value(self, query, *parameters):
        return self.run(query, parameters or None).fetchone()[0]

    def last_commit(self, table):
        """When the table's newest row was committed: the end of a trial, whenever it is noticed."""
        return self.value(f"SELECT max(pg_xact_commit_timestamp(xmin)) FROM {table}").timestamp()

    def copy_out(self, query):
        """Through libpq itself: psycopg's own loop would take several times as long."""
        libpq, rows = self.connection.pgconn, bytearray()
        libpq.exec_(f"COPY ({query}) TO STDOUT (FORMAT binary)".encode())
        while (row := libpq.get_copy_data(0))[0] > 0:
            rows += row[1]
        while libpq.get_result():
            pass
        return bytes(rows)

    def copy_in(self, table, rows):
        with self.connection.cursor().copy(f"COPY {table} FROM STDIN (FORMAT binary)") as copy:
            copy.write(rows)

    def fingerprints(self):
        """A table's changes when any of its rows is written, deleted or locked."""
        marks = "count(*), sum(xmin::text::bigint), sum(xmax::text::bigint)"
        return {
            (name, self.run(f"SELECT {marks} FROM {name}").fetchone()) for name in self._tables()
        }

    def close(self):
        self.connection.close()

    def save(self):
        """Copies every table aside. Returns the name by which to restore them."""
        copy = f"copy_{next(_copy_numbers)}"
        self.run(f"CREATE SCHEMA {copy}")
        for table in self._tables():
            self.run(f"CREATE UNLOGGED TABLE {copy}.{table} AS TABLE {table}")
            self.run(f"ALTER TABLE {copy}.{table} SET (autovacuum_enabled = off)")
        self.run(f"VACUUM ANALYZE {', '.join(f'{copy}.{table}' for table in self._tables())}")
        return copy

    def restore(self, copy):
        with self.connection.transaction():
            self.empty()
            for table in self._tables():
                self.run(f"INSERT INTO {table} OVERRIDING SYSTEM VALUE TABLE {copy}.{table}")
        self.settle()

    def empty(self):
        try:
            with self.connection.transaction():
                self.run("SET LOCAL session_replication_role = replica")  # no foreign-key checks
                self.run(f"TRUNCATE {', '.join(self._tables())} CASCADE")
        except psycopg.errors.DeadlockDetected:  # with a worker's housekeeping
            self.empty()

    def settle(self):
        """Leaves PostgreSQL no chores from the set-up to do during the timing."""
        self.vacuum()
        self.run("CHECKPOINT")

    def vacuum(self):
        self.run(f"VACUUM ANALYZE {', '.join(self._tables())}")

    def _tables(self):
        query = (
            "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> ALL(%s)"
        )
        return [name for (name,) in self.run(query, [self._kept])]
