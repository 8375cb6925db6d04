"""The exact engine against OCEAN and reachml: `python -m benchmarks.peers [lending_club.csv]`."""
