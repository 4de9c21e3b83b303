"""Great Expectations suites: one common to all graphs, and one for each kind."""
