"""Where builds are kept: PostgreSQL and exports."""
