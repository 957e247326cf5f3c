"""The run folder: its layout, tables, CSV contract, sealing and loading."""
