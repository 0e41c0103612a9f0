"""The reader of `client_portal.dat` and `client_cell_1.dat`."""
