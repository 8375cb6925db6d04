"""What the dashboard's pages share, and the command line. None of it is a public interface."""
