"""The stages of a build. The command line and the DAGs call the same ones."""
