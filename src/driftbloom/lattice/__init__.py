"""The ground that all systems share: sites, headings, seeded streams, and the means to compile kernels."""
