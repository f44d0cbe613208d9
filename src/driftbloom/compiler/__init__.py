"""The tools that turn kernels into machine code. Nothing here knows a lattice."""
