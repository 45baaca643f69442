"""What every other package uses: problems, our own words, times, safe text and secrets."""
