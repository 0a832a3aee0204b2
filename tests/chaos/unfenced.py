"""`spawnworker`, with the fence between transactions broken, to show that the checker can fail."""

import os
import re
import time

import psycopg

from spawnworker.cli import main

_ROW_LOCK = re.compile(rb"FOR NO KEY UPDATE( SKIP LOCKED)?")

# Primary keys are a second fence: they refuse the later of two writes from the same state.
_LET_THE_LAST_WRITE_WIN = """
    CREATE OR REPLACE FUNCTION make_way_in_{table}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        DELETE FROM {table} WHERE shard_id = NEW.shard_id AND {key} = NEW.{key};
        RETURN NEW;
    END $$;
    CREATE OR REPLACE TRIGGER make_way BEFORE INSERT ON {table}
    FOR EACH ROW EXECUTE FUNCTION make_way_in_{table}()
"""

_execute = psycopg.Cursor.execute


def _execute_without_locking(cursor, query, *arguments, **options):
    if not (isinstance(query, bytes) and _ROW_LOCK.search(query)):
        return _execute(cursor, query, *arguments, **options)
    _execute(cursor, _ROW_LOCK.sub(b"", query), *arguments, **options)
    time.sleep(0.3)  # long enough for a report to come between the read and the write
    return cursor


if __name__ == "__main__":
    with psycopg.connect(os.environ["DATABASE_URL"]) as connection:
        connection.execute("LOCK feed, pages")
        for table, key in (("feed", "first"), ("pages", "key")):
            connection.execute(_LET_THE_LAST_WRITE_WIN.format(table=table, key=key))
    psycopg.Cursor.execute = _execute_without_locking
    main()
