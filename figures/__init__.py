"""Turns records into figures, tables and number macros. It measures nothing."""
