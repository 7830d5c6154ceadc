"""The core that Spectral Intersections, Max and Algonquin share: diagonal GMMs of log spectra."""
