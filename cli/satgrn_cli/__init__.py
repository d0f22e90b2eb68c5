"""The `satgrn` command: the only code that prints or exits."""
