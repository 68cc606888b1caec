"""A SQLite file and a PostgreSQL server for the tests."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import polars as pl

PASSWORD = "tr0ub4dor@h0rse/st4ple"
_TYPES = {pl.Float64: "DOUBLE PRECISION", pl.Int64: "BIGINT", pl.Boolean: "BOOLEAN", pl.Date: "DATE"}


def server_programs():
    """The folder of PostgreSQL's programs, or None. Debian keeps them off the path."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), *filter(None, [shutil.which("initdb")])]
    return Path(found[0]).resolve().parent if found and os.name == "posix" else None


@contextmanager
def postgresql_server(programs):
    # Not under pytest's own folder, which another user cannot enter and whose path is too long for a socket.
    with tempfile.TemporaryDirectory() as folder:
        user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
        if user:
            shutil.chown(folder, user)
        Path(folder, "password").write_text(PASSWORD)
        Path(folder, "password").chmod(0o644)

        def run(program, *words):
            subprocess.run([programs / program, "-D", "data", *words], cwd=folder, user=user, check=True)

        run("initdb", "-U", "analyst", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--locale=C", "-N")
        run("pg_ctl", "start", "-w", "-l", "log", "-o", f"-k {folder} -c listen_addresses= -c fsync=off -c jit=off")
        try:
            yield f"postgresql://analyst:{quote(PASSWORD, safe='')}@/postgres?host={folder}"
        finally:
            run("pg_ctl", "stop", "-w", "-m", "immediate")


class Database:
    def __init__(self, url):
        self.url, self.is_sqlite = url, url.startswith("sqlite")
        if self.is_sqlite:
            self.connection = sqlite3.connect(url.removeprefix("sqlite:///"), isolation_level=None)
            self.connection.execute("PRAGMA synchronous = OFF")
        else:
            import psycopg

            self.connection = psycopg.connect(url, autocommit=True)
            self.connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")

    def load(self, name, frame):
        columns = (f'"{c.name.replace(chr(34), chr(34) * 2)}" {_TYPES.get(c.dtype, "TEXT")}' for c in frame)
        self.connection.execute(f"DROP TABLE IF EXISTS {name}")
        self.connection.execute(f"CREATE TABLE {name} ({', '.join(columns)})")
        if self.is_sqlite:
            rows = frame.with_columns(pl.col(pl.Date, pl.Datetime).cast(pl.String)).rows()
            self.connection.execute("BEGIN")
            self.connection.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * frame.width)})", rows)
            self.connection.execute("COMMIT")
        else:
            with self.connection.cursor().copy(f"COPY {name} FROM STDIN") as copy:
                for row in frame.iter_rows():
                    copy.write_row(row)

    def fetch(self, query):
        """The values of each column, by name."""
        cursor = self.connection.execute(query)
        names, rows = [column[0] for column in cursor.description], cursor.fetchall()
        return {name: [row[place] for row in rows] for place, name in enumerate(names)}
