"""Run a build on a Dask cluster. The stages see it only as a `Workspace`."""
