"""The `ccs` command. Each public module here is one subcommand, with `add_arguments` and `run`."""
