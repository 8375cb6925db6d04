"""Changes to a project. Each returns a new one."""
