"""What a campaign needs: store keys, the jobs that fill the gaps, and their resources."""
