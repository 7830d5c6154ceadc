"""Methods, VADs and metrics by name: finding, describing, fingerprinting and calling them."""
