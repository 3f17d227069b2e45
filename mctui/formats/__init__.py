"""Files and text: CSV, TOML, tables, charts and documents."""
