"""What every other package uses: errors, settings, stored files, formulas and fingerprints."""
