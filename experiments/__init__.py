"""Plans and runs the jobs of the studies."""
