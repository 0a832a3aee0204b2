"""PostgreSQL, the only truth: tables, migrations, and reading and writing them."""
