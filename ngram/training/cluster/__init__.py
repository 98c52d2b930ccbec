"""Run a build on a Dask cluster. Only `ClusterWorkspace` is used from outside this folder."""
